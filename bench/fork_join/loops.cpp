// Flat loops, called from the main thread. All runtimes share the kernels, except "tine_per_index",
// which shows what tine's own inner loop makes of a body that handles one element.

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include <tine/tine.hpp>

#include "fork_join/kernels.hpp"
#include "fork_join/loop_input.hpp"
#include "fork_join/rows.hpp"
#include "harness/harness.hpp"
#include "harness/tbb.hpp"

namespace bench {
namespace {

using std::size_t;
using tbb_range = tbb::blocked_range<size_t>;

namespace triangular {

void serial(const double* x, double* y, size_t n) {
  for (size_t i = 0; i < n; ++i) y[i] += kernel::convolve(x, i);
}

void by_tine(const double* x, double* y, size_t n) {
  tine::parallel_for(size_t{0}, n, [=](size_t i) { y[i] += kernel::convolve(x, i); });
}

void by_tbb(const double* x, double* y, size_t n) {
  tbb::parallel_for(size_t{0}, n, [=](size_t i) { y[i] += kernel::convolve(x, i); });
}

void by_openmp(const double* x, double* y, size_t n) {
#pragma omp parallel for default(none) firstprivate(x, y, n) num_threads(threads()) \
    schedule(dynamic, 16)
  for (size_t i = 0; i < n; ++i) y[i] += kernel::convolve(x, i);
}

timed_body timed(void (*loop)(const double*, double*, size_t)) {
  return [=](benchmark::State& state) {
    constexpr size_t n = 4'000;
    const double* x = input<double>(n).data();
    std::vector<double> y(n);
    while (state.KeepRunning()) loop(x, y.data(), n);

    const auto terms = static_cast<double>(state.iterations());
    for (size_t i = 0; i < n; ++i) {
      check(y[i] == terms * kernel::convolve(x, i), "each element to be updated once per loop");
    }
  };
}

void add_row() {
  add_timings("triangular", {{"serial", timed(serial)},
                             {"tine", timed(by_tine)},
                             {"tbb", in_tbb_arena(timed(by_tbb))},
                             {"openmp", timed(by_openmp)}});
}

}  // namespace triangular

namespace sum {

double serial(const double* x, size_t n) { return kernel::sum(x, 0, n); }

double by_tine(const double* x, size_t n) {
  return tine::parallel_fold(
      size_t{0}, n, [] { return 0.0; },
      [=](double& total, size_t lo, size_t hi) { total += kernel::sum(x, lo, hi); },
      [](double& total, double right) { total += right; });
}

double by_tine_per_index(const double* x, size_t n) {
  return tine::parallel_reduce(std::span(x, n), 0.0, std::plus<>());
}

double by_tbb(const double* x, size_t n) {
  return tbb::parallel_reduce(
      tbb_range(0, n), 0.0,
      [=](const tbb_range& r, double total) { return total + kernel::sum(x, r.begin(), r.end()); },
      std::plus<>());
}

double by_openmp(const double* x, size_t n) {
  const int parts = threads();
  double total = 0;
#pragma omp parallel for default(none) firstprivate(x, n, parts) num_threads(parts) \
    schedule(static) reduction(+ : total)
  for (int part = 0; part < parts; ++part) {
    total += kernel::sum(x, part_start(n, part, parts), part_start(n, part + 1, parts));
  }
  return total;
}

timed_body timed(double (*reduce)(const double*, size_t)) {
  return [=](benchmark::State& state) {
    const double* x = input<double>(longest).data();
    expecting(serial(x, longest), [=] { return reduce(x, longest); })(state);
  };
}

void add_row() {
  add_timings("sum_1e7", {{"serial", timed(serial)},
                          {"tine", timed(by_tine)},
                          {"tine_per_index", timed(by_tine_per_index)},
                          {"tbb", in_tbb_arena(timed(by_tbb))},
                          {"openmp", timed(by_openmp)}});
}

}  // namespace sum
}  // namespace

void add_loop_rows() {
  triangular::add_row();
  sum::add_row();
}

}  // namespace bench
