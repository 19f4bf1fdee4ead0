#pragma once

#include <cstddef>

/// The inner loops, compiled apart so that every runtime calls the very same machine code.
namespace bench::kernel {

/// y[i] += a * x[i], for each i in [lo, hi).
void saxpy(float a, const float* x, float* y, std::size_t lo, std::size_t hi);

/// The sum of x[i], for each i in [lo, hi).
[[nodiscard]] double sum(const double* x, std::size_t lo, std::size_t hi);

/// Term i of the convolution of x with itself, which takes i + 1 steps.
[[nodiscard]] double convolve(const double* x, std::size_t i);

}  // namespace bench::kernel
