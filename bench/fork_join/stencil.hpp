#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "harness/harness.hpp"

/// Heat spreading over a plate that fits in cache: many short loops, each needing the one before.
namespace bench::stencil {

class plate {
 public:
  static constexpr std::size_t side = 256;
  static constexpr std::size_t steps = 200;

  /// Sets the temperatures from which step 0 starts.
  void reset();

  /// Makes each cell in rows [lo, hi) the mean of its four neighbours of the step before.
  void relax(std::size_t step, std::size_t lo, std::size_t hi);

  friend bool operator==(const plate&, const plate&) = default;

 private:
  static constexpr std::size_t stride = side + 2;  // with a fixed border

  std::array<std::vector<float>, 2> layers_;  // written in turn
};

[[nodiscard]] timed_body timed(void (*take_all_steps)(plate&));

}  // namespace bench::stencil
