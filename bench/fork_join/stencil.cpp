#include "fork_join/stencil.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/partitioner.h>

#include <tine/tine.hpp>

#include "fork_join/loop_input.hpp"
#include "fork_join/rows.hpp"
#include "harness/tbb.hpp"

namespace bench {
namespace stencil {
namespace {

using std::size_t;

void serial(plate& heat) {
  for (size_t step = 0; step < plate::steps; ++step) heat.relax(step, 0, plate::side);
}

void by_tine(plate& heat) {
  for (size_t step = 0; step < plate::steps; ++step) {
    tine::parallel_for_chunks(size_t{0}, plate::side,
                              [&](size_t lo, size_t hi) { heat.relax(step, lo, hi); });
  }
}

template <class Partitioner>
void by_tbb(plate& heat) {
  using range = tbb::blocked_range<size_t>;
  Partitioner partitioner;
  for (size_t step = 0; step < plate::steps; ++step) {
    tbb::parallel_for(
        range(0, plate::side),
        [&](const range& rows) { heat.relax(step, rows.begin(), rows.end()); }, partitioner);
  }
}

// One region for all the steps leaves only a barrier between them.
void by_openmp(plate& heat) {
  const int parts = threads();
#pragma omp parallel default(none) shared(heat) firstprivate(parts) num_threads(parts)
  for (size_t step = 0; step < plate::steps; ++step) {
#pragma omp for schedule(static)
    for (int part = 0; part < parts; ++part) {
      heat.relax(step, part_start(plate::side, part, parts),
                 part_start(plate::side, part + 1, parts));
    }
  }
}

}  // namespace

void plate::reset() {
  const std::span start = input<float>(stride * stride);
  for (std::vector<float>& layer : layers_) layer.assign(start.begin(), start.end());
}

[[gnu::noinline]] void plate::relax(size_t step, size_t lo, size_t hi) {
  const float* from = layers_[step % 2].data();
  float* to = layers_[1 - step % 2].data();
  for (size_t row = lo + 1; row <= hi; ++row) {
    for (size_t i = row * stride + 1; i <= row * stride + side; ++i) {
      to[i] = (from[i - stride] + from[i - 1] + from[i + 1] + from[i + stride]) / 4;
    }
  }
}

timed_body timed(void (*take_all_steps)(plate&)) {
  return [=](benchmark::State& state) {
    static const plate expected = [] {
      plate result;
      result.reset();
      serial(result);
      return result;
    }();
    plate heat = expected;
    while (state.KeepRunning()) {
      heat.reset();
      take_all_steps(heat);
    }
    check(heat == expected, "the serial temperatures");
  };
}

}  // namespace stencil

void add_stencil_rows() {
  using stencil::by_tbb;
  using stencil::timed;
  add_timings("stencil", {{"serial", timed(stencil::serial)},
                          {"tine", timed(stencil::by_tine)},
                          {"tbb", in_tbb_arena(timed(by_tbb<tbb::auto_partitioner>))},
                          {"tbb_static", in_tbb_arena(timed(by_tbb<tbb::static_partitioner>))},
                          {"tbb_affinity", in_tbb_arena(timed(by_tbb<tbb::affinity_partitioner>))},
                          {"openmp", timed(stencil::by_openmp)}});
}

}  // namespace bench
