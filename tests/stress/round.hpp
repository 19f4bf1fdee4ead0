#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <vector>

#include <tine/tine.hpp>

#include "stress/program.hpp"

namespace tine::test {

/// Two new pools, and the programs that a few threads run on them. One seed decides it all.
class round {
 public:
  explicit round(std::uint64_t seed);

  /// Ends the process with a report if tine breaks a promise.
  void play();

  /// Prints the pools' sizes and the programs that are running. Any thread may call it.
  void describe(std::ostream& out) const;

  [[nodiscard]] std::size_t program_count() const;

 private:
  using script = std::vector<std::unique_ptr<node>>;

  std::array<pool_options, 2> options_;
  unsigned pause_rarity_;
  std::vector<script> callers_;
};

}  // namespace tine::test
