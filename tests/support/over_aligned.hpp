// An awkward value for the runtime to store.

#pragma once

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "support/tracked.hpp"

namespace tine::test {

/// Large, move-only and tracked. Fails the test if it is ever made at a misaligned address.
class alignas(256) over_aligned {
 public:
  over_aligned() { expect_aligned(); }
  over_aligned(over_aligned&& /*other*/) noexcept { expect_aligned(); }
  over_aligned(const over_aligned&) = delete;
  over_aligned& operator=(over_aligned&&) = delete;
  over_aligned& operator=(const over_aligned&) = delete;
  ~over_aligned() = default;

  void expect_aligned() const {
    // Volatile, or the compiler would take the alignment on trust.
    const volatile auto address = std::bit_cast<std::uintptr_t>(this);
    EXPECT_EQ(address % alignof(over_aligned), 0U);
  }

 private:
  [[maybe_unused]] std::array<std::byte, 20'000> ballast_{};
  tracked tracked_;
};

}  // namespace tine::test
