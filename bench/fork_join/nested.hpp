#pragma once

#include <cstddef>
#include <vector>

#include "harness/harness.hpp"

/// A parallel loop over rows, each of which is a parallel loop.
namespace bench::nested {

/// Row i has 1/(i + 1) of the first one's cells, so neither loop alone suits every machine.
class ragged_array {
 public:
  static constexpr std::size_t rows = 256;

  [[nodiscard]] static constexpr std::size_t length(std::size_t row) { return 65'536 / (row + 1); }

  ragged_array();

  /// Adds to each cell in [lo, hi) of `row` a number that takes a few nanoseconds to find.
  void update(std::size_t row, std::size_t lo, std::size_t hi);

  [[nodiscard]] bool was_updated(benchmark::IterationCount times) const;

 private:
  std::vector<std::vector<double>> cells_;
};

[[nodiscard]] timed_body timed(void (*update_all)(ragged_array&));

}  // namespace bench::nested
