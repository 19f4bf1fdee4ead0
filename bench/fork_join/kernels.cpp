#include "fork_join/kernels.hpp"

namespace bench::kernel {

void saxpy(float a, const float* x, float* y, std::size_t lo, std::size_t hi) {
  for (std::size_t i = lo; i < hi; ++i) y[i] += a * x[i];
}

double sum(const double* x, std::size_t lo, std::size_t hi) {
  double total = 0;
  for (std::size_t i = lo; i < hi; ++i) total += x[i];
  return total;
}

double convolve(const double* x, std::size_t i) {
  double total = 0;
  for (std::size_t j = 0; j <= i; ++j) total += x[j] * x[i - j];
  return total;
}

}  // namespace bench::kernel
