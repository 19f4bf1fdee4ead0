#include "fork_join/saxpy.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/partitioner.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <span>
#include <vector>

#include <tine/tine.hpp>

#include "fork_join/kernels.hpp"
#include "fork_join/loop_input.hpp"
#include "fork_join/rows.hpp"
#include "harness/compute.hpp"
#include "harness/harness.hpp"
#include "harness/tbb.hpp"

namespace bench {
namespace saxpy {
namespace {

using std::size_t;
using tbb_range = tbb::blocked_range<size_t>;

void serial(float a, const float* x, float* y, size_t n) { kernel::saxpy(a, x, y, 0, n); }

void by_tine(float a, const float* x, float* y, size_t n) {
  tine::parallel_for_chunks(size_t{0}, n,
                            [=](size_t lo, size_t hi) { kernel::saxpy(a, x, y, lo, hi); });
}

/// One block for each thread, as in the peers' static splits.
void by_tine_grain(float a, const float* x, float* y, size_t n) {
  tine::parallel_for_chunks(
      size_t{0}, n, [=](size_t lo, size_t hi) { kernel::saxpy(a, x, y, lo, hi); },
      tine::grain{part_start(n, 1, threads()) + 1});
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

/// What one iteration does: some loops, and then perhaps serial work.
struct pattern {
  size_t length = 0;
  int loops = 1;
  std::chrono::milliseconds gap{0};
};

timed_body timed(loop_function loop, pattern each) {
  return [=](benchmark::State& state) {
    static std::vector<float> output(longest);  // shared, so that all see the same alignment
    const std::span x = input<float>(each.length);
    const std::span y = std::span(output).first(each.length);
    std::ranges::fill(y, 0.0F);
    constexpr float a = 2;
    while (state.KeepRunning()) {
      for (int i = 0; i < each.loops; ++i) loop(a, x.data(), y.data(), each.length);
      if (each.gap.count() > 0) compute_for(each.gap);
    }

    // A float sum of equal powers of two stops growing after this many terms.
    constexpr benchmark::IterationCount most_terms = 1 << std::numeric_limits<float>::digits;
    const auto terms = static_cast<float>(std::min(state.iterations() * each.loops, most_terms));
    check(std::ranges::equal(x, y, [=](float in, float out) { return out == terms * a * in; }),
          "each element to be updated once per loop");
  };
}

}  // namespace

void add_runtime(const std::string& runtime, loop_function loop, timed_body (*wrap)(timed_body)) {
  const auto add = [&](const std::string& row, pattern each) {
    add_timings(row, {{runtime, wrap ? wrap(timed(loop, each)) : timed(loop, each)}});
  };
  add("saxpy_1e3", {.length = 1'000});
  add("saxpy_1e5", {.length = 100'000});
  add("saxpy_1e7", {.length = longest});
  // The CPU time shows what workers burn in the gaps, and the wall time what waking them costs.
  add("bursts", {.length = 100'000, .loops = 20, .gap = std::chrono::milliseconds(2)});
}

}  // namespace saxpy

void add_saxpy_rows() {
  saxpy::add_runtime("serial", saxpy::serial);
  saxpy::add_runtime("tine", saxpy::by_tine);
  saxpy::add_runtime("tine_grain", saxpy::by_tine_grain);
  saxpy::add_runtime("tine_per_index", saxpy::by_tine_per_index);
  saxpy::add_runtime("tbb", saxpy::by_tbb<tbb::auto_partitioner>, in_tbb_arena);
  saxpy::add_runtime("tbb_static", saxpy::by_tbb<tbb::static_partitioner>, in_tbb_arena);
  saxpy::add_runtime("tbb_affinity", saxpy::by_tbb<tbb::affinity_partitioner>, in_tbb_arena);
  saxpy::add_runtime("openmp", saxpy::by_openmp);
}

}  // namespace bench
