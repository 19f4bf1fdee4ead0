#pragma once

#include <cstddef>
#include <string>

#include "harness/harness.hpp"

/// The cheapest useful loop, called from the main thread: at three lengths, and in bursts.
namespace bench::saxpy {

/// y[i] += a * x[i], for each i in [0, n).
using loop_function = void (*)(float a, const float* x, float* y, std::size_t n);

/// Adds a runtime to each of the rows. Its bodies pass through `wrap`, if there is one.
void add_runtime(const std::string& runtime, loop_function loop,
                 timed_body (*wrap)(timed_body) = nullptr);

}  // namespace bench::saxpy
