#include "fork_join/nested.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>

#include <tine/tine.hpp>

#include "fork_join/kernels.hpp"
#include "fork_join/loop_input.hpp"
#include "fork_join/rows.hpp"
#include "harness/tbb.hpp"

namespace bench {
namespace nested {
namespace {

using std::size_t;

constexpr size_t terms_per_cell = 16;

void serial(ragged_array& array) {
  for (size_t row = 0; row < ragged_array::rows; ++row) {
    array.update(row, 0, ragged_array::length(row));
  }
}

void by_tine(ragged_array& array) {
  tine::parallel_for(size_t{0}, ragged_array::rows, [&](size_t row) {
    tine::parallel_for_chunks(size_t{0}, ragged_array::length(row),
                              [&](size_t lo, size_t hi) { array.update(row, lo, hi); });
  });
}

void by_tbb(ragged_array& array) {
  using range = tbb::blocked_range<size_t>;
  tbb::parallel_for(size_t{0}, ragged_array::rows, [&](size_t row) {
    tbb::parallel_for(range(0, ragged_array::length(row)),
                      [&](const range& part) { array.update(row, part.begin(), part.end()); });
  });
}

// OpenMP runs an inner parallel loop serially by default, and is fastest without one.
void by_openmp(ragged_array& array) {
#pragma omp parallel for default(none) shared(array) num_threads(threads()) schedule(dynamic)
  for (size_t row = 0; row < ragged_array::rows; ++row) {
    array.update(row, 0, ragged_array::length(row));
  }
}

}  // namespace

ragged_array::ragged_array() {
  for (size_t row = 0; row < rows; ++row) cells_.emplace_back(length(row));
}

[[gnu::noinline]] void ragged_array::update(size_t row, size_t lo, size_t hi) {
  const double* x = input<double>(length(0) + terms_per_cell).data();
  for (size_t i = lo; i < hi; ++i) cells_[row][i] += kernel::sum(x, i, i + terms_per_cell);
}

bool ragged_array::was_updated(benchmark::IterationCount times) const {
  ragged_array expected;
  serial(expected);
  for (std::vector<double>& row : expected.cells_) {
    for (double& cell : row) cell *= static_cast<double>(times);
  }
  return cells_ == expected.cells_;
}

timed_body timed(void (*update_all)(ragged_array&)) {
  return [=](benchmark::State& state) {
    ragged_array array;
    array.update(0, 0, 0);  // makes the input, untimed
    while (state.KeepRunning()) update_all(array);
    check(array.was_updated(state.iterations()), "each cell to be updated once per loop");
  };
}

}  // namespace nested

void add_nested_rows() {
  add_timings("nested_loops", {{"serial", nested::timed(nested::serial)},
                               {"tine", nested::timed(nested::by_tine)},
                               {"tbb", in_tbb_arena(nested::timed(nested::by_tbb))},
                               {"openmp", nested::timed(nested::by_openmp)}});
}

}  // namespace bench
