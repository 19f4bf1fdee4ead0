// Flat loops, called from the main thread. All runtimes share the kernels, except "tine_per_index",
// which shows what tine's own inner loop makes of a body that handles one element.

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_reduce.h>
#include <oneapi/tbb/partitioner.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include <tine/tine.hpp>

#include "fork_join/kernels.hpp"
#include "fork_join/rows.hpp"
#include "harness/harness.hpp"
#include "harness/tbb.hpp"

namespace bench {
namespace {

using std::size_t;
using tbb_range = tbb::blocked_range<size_t>;

constexpr size_t longest = 10'000'000;

// 1, 2, 4, 1, 2, 4...: small powers of two keep every result exact, in any order of addition.
template <class T>
std::span<const T> input(size_t n) {
  static const std::vector<T> values = [] {
    std::vector<T> all(longest);
    for (size_t i = 0; i < longest; ++i) all[i] = static_cast<T>(1U << (i % 3));
    return all;
  }();
  return std::span(values).first(n);
}

// Where a part starts when [0, n) is cut as schedule(static) would cut it.
size_t part_start(size_t n, int part, int parts) {
  return n * static_cast<size_t>(part) / static_cast<size_t>(parts);
}

namespace saxpy {

void serial(float a, const float* x, float* y, size_t n) { kernel::saxpy(a, x, y, 0, n); }

void by_tine(float a, const float* x, float* y, size_t n) {
  tine::parallel_for_chunks(size_t{0}, n,
                            [=](size_t lo, size_t hi) { kernel::saxpy(a, x, y, lo, hi); });
}

void by_tine_per_index(float a, const float* x, float* y, size_t n) {
  tine::parallel_for(size_t{0}, n, [=](size_t i) { y[i] += a * x[i]; });
}

template <class Partitioner>
void by_tbb(float a, const float* x, float* y, size_t n) {
  static Partitioner partitioner;  // affinity_partitioner learns from one call to the next
  tbb::parallel_for(
      tbb_range(0, n), [=](const tbb_range& r) { kernel::saxpy(a, x, y, r.begin(), r.end()); },
      partitioner);
}

void by_openmp(float a, const float* x, float* y, size_t n) {
  const int parts = threads();
#pragma omp parallel for default(none) firstprivate(a, x, y, n, parts) num_threads(parts) \
    schedule(static)
  for (int part = 0; part < parts; ++part) {
    kernel::saxpy(a, x, y, part_start(n, part, parts), part_start(n, part + 1, parts));
  }
}

timed_body timed(void (*loop)(float, const float*, float*, size_t), size_t n) {
  return [=](benchmark::State& state) {
    static std::vector<float> output(longest);  // shared, so that all see the same alignment
    const std::span x = input<float>(n);
    const std::span y = std::span(output).first(n);
    std::ranges::fill(y, 0.0F);
    constexpr float a = 2;
    while (state.KeepRunning()) loop(a, x.data(), y.data(), n);

    // A float sum of equal powers of two stops growing after this many terms.
    constexpr benchmark::IterationCount most_terms = 1 << std::numeric_limits<float>::digits;
    const auto terms = static_cast<float>(std::min(state.iterations(), most_terms));
    check(std::ranges::equal(x, y, [=](float in, float out) { return out == terms * a * in; }),
          "each element to be updated once per loop");
  };
}

void add_row(const std::string& row, size_t n) {
  add_timings(row, {{"serial", timed(serial, n)},
                    {"tine", timed(by_tine, n)},
                    {"tine_per_index", timed(by_tine_per_index, n)},
                    {"tbb", in_tbb_arena(timed(by_tbb<tbb::auto_partitioner>, n))},
                    {"tbb_static", in_tbb_arena(timed(by_tbb<tbb::static_partitioner>, n))},
                    {"tbb_affinity", in_tbb_arena(timed(by_tbb<tbb::affinity_partitioner>, n))},
                    {"openmp", timed(by_openmp, n)}});
}

}  // namespace saxpy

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
  saxpy::add_row("saxpy_1e3", 1'000);
  saxpy::add_row("saxpy_1e5", 100'000);
  saxpy::add_row("saxpy_1e7", longest);
  triangular::add_row();
  sum::add_row();
}

}  // namespace bench
