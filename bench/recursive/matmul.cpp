#include "recursive/matmul.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

namespace bench::matmul {
namespace {

using numbers = std::vector<double>;

// Small integers keep every sum exact.
numbers random_numbers(std::size_t count, unsigned seed) {
  numbers values(count);
  std::minstd_rand random(seed);
  std::ranges::generate(values, [&] { return static_cast<double>(1 + random() % 7); });
  return values;
}

numbers times_vector(const numbers& matrix, const numbers& x, double scale = 1) {
  numbers y(order);
  for (std::size_t row = 0; row < order; ++row) {
    y[row] = scale * std::inner_product(x.begin(), x.end(), &matrix[row * stride], 0.0);
  }
  return y;
}

}  // namespace

void multiply_tile(blocks at) {
  for (std::size_t i = 0; i < tile; ++i) {
    std::array<double, tile> sums{};
    for (std::size_t k = 0; k < tile; ++k) {
      const double factor = at.a[i * stride + k];
      for (std::size_t j = 0; j < tile; ++j) sums[j] += factor * at.b[k * stride + j];
    }
    for (std::size_t j = 0; j < tile; ++j) at.c[i * stride + j] += sums[j];
  }
}

timed_body timed(std::function<void(blocks)> multiply_all) {
  return [multiply_all = std::move(multiply_all)](benchmark::State& state) {
    static const numbers a = random_numbers(order * stride, 1);
    static const numbers b = random_numbers(order * stride, 2);
    numbers c(order * stride);
    while (state.KeepRunning()) multiply_all({.a = a.data(), .b = b.data(), .c = c.data()});

    // Freivalds's check, which needs no second product.
    const numbers x = random_numbers(order, 3);
    const auto products = static_cast<double>(state.iterations());
    check(times_vector(c, x) == times_vector(a, times_vector(b, x), products), "the product");
  };
}

}  // namespace bench::matmul
