#pragma once

#include <cstdint>

#include "harness/harness.hpp"

namespace bench {

/// Scrambles `value` in `rounds` dependent steps, of a few cycles each.
[[nodiscard]] inline std::uint64_t churn(std::uint64_t value, int rounds) {
  for (int i = 0; i < rounds; ++i) value = opaque((value ^ value >> 31U) * 0x9E3779B97F4A7C15U + 1);
  return value;
}

}  // namespace bench
