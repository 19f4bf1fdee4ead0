// Taskflow's part of the rows. Only its own workers take part in a loop, so the whole of each
// benchmark runs on one, as oneTBB's do inside its arena.

#include "adapters/taskflow.hpp"

#include <cstddef>
#include <cstdint>
#include <taskflow/algorithm/for_each.hpp>
#include <utility>

#include "fork_join/kernels.hpp"
#include "fork_join/nested.hpp"
#include "fork_join/rows.hpp"
#include "fork_join/saxpy.hpp"
#include "fork_join/stencil.hpp"
#include "harness/fibonacci.hpp"

namespace bench {
namespace {

using std::size_t;
using taskflow_range = tf::IndexRange<size_t>;

std::int64_t taskflow_fib(int n) {
  if (n < 2) return opaque(n);
  const auto [x, y] = taskflow_adapter::join([n] { return taskflow_fib(n - 1); },
                                             [n] { return taskflow_fib(n - 2); });
  return x + y;
}

timed_body on_taskflow_worker(timed_body body) {
  return [body = std::move(body)](benchmark::State& state) {
    taskflow_adapter::enter([&] { body(state); });
  };
}

void taskflow_saxpy(float a, const float* x, float* y, size_t n) {
  tf::Taskflow loop;
  loop.for_each_by_index(
      taskflow_range(0, n, 1),
      [=](taskflow_range part) { kernel::saxpy(a, x, y, part.begin(), part.end()); },
      tf::StaticPartitioner());
  taskflow_executor().corun(loop);
}

void taskflow_nested(nested::ragged_array& array) {
  const auto update_row = [&](size_t row) {
    tf::Taskflow inner;
    inner.for_each_by_index(
        taskflow_range(0, nested::ragged_array::length(row), 1),
        [&](taskflow_range part) { array.update(row, part.begin(), part.end()); });
    taskflow_executor().corun(inner);
  };
  tf::Taskflow outer;
  outer.for_each_index(size_t{0}, nested::ragged_array::rows, size_t{1}, update_row,
                       tf::DynamicPartitioner());
  taskflow_executor().corun(outer);
}

void taskflow_stencil(stencil::plate& heat) {
  size_t step = 0;
  tf::Taskflow loop;
  loop.for_each_by_index(
      taskflow_range(0, stencil::plate::side, 1),
      [&](taskflow_range rows) { heat.relax(step, rows.begin(), rows.end()); },
      tf::StaticPartitioner());
  for (; step < stencil::plate::steps; ++step) taskflow_executor().corun(loop);
}

}  // namespace

void add_taskflow_rows() {
  const char* name = taskflow_adapter::name;
  add_timings(
      "fib_35",
      {{name, on_taskflow_worker(expecting(fibonacci(35), [] { return taskflow_fib(35); }))}});
  saxpy::add_runtime(name, taskflow_saxpy, on_taskflow_worker);
  add_timings("nested_loops", {{name, on_taskflow_worker(nested::timed(taskflow_nested))}});
  add_timings("stencil", {{name, on_taskflow_worker(stencil::timed(taskflow_stencil))}});
}

}  // namespace bench
