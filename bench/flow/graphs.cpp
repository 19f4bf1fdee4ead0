// Task graphs that are built once and run many times. OpenMP cannot keep one, and so makes its
// tasks on each run.

#include <oneapi/tbb/flow_graph.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include <tine/tine.hpp>

#include "flow/churn.hpp"
#include "flow/rows.hpp"
#include "harness/harness.hpp"
#include "harness/tbb.hpp"

namespace bench {
namespace {

/// The predecessors of each task, which all have lower numbers. Only task 0 has none.
using graph_shape = std::vector<std::vector<std::size_t>>;

graph_shape wavefront(std::size_t rows, std::size_t columns) {
  graph_shape shape(rows * columns);
  for (std::size_t task = 0; task < shape.size(); ++task) {
    if (task % columns != 0) shape[task].push_back(task - 1);
    if (task >= columns) shape[task].push_back(task - columns);
  }
  return shape;
}

graph_shape fan(std::size_t width) {
  graph_shape shape(width + 2);
  for (std::size_t task = 1; task <= width; ++task) {
    shape[task].push_back(0);
    shape.back().push_back(task);
  }
  return shape;
}

/// Each task computes a value from those of its predecessors, and from the number of the run.
struct graph_job {
  void compute(std::size_t task) {
    std::uint64_t sum = task + run;
    for (const std::size_t input : shape[task]) sum += values[input];
    values[task] = churn(sum, rounds);
  }

  void compute_all() {
    for (std::size_t task = 0; task < shape.size(); ++task) compute(task);
  }

  void time(benchmark::State& state, const std::function<void()>& run_all) {
    while (state.KeepRunning()) {
      ++run;
      run_all();
    }
    const std::vector<std::uint64_t> computed = values;
    compute_all();
    check(values == computed, "the serial values");
  }

  graph_shape shape;
  int rounds;
  std::vector<std::uint64_t> values = std::vector<std::uint64_t>(shape.size());
  std::uint64_t run = 0;
};

void serial_graph(graph_job& job, benchmark::State& state) {
  job.time(state, [&] { job.compute_all(); });
}

void tine_graph(graph_job& job, benchmark::State& state) {
  tine::task_graph graph;
  std::vector<tine::task_graph::node> nodes;
  for (std::size_t task = 0; task < job.shape.size(); ++task) {
    nodes.push_back(graph.add({}, [&job, task] { job.compute(task); }));
    for (const std::size_t input : job.shape[task]) graph.precede(nodes[input], nodes[task]);
  }
  graph.validate();
  job.time(state, [&] { graph.run(); });
}

void tbb_graph(graph_job& job, benchmark::State& state) {
  using message = tbb::flow::continue_msg;
  tbb::flow::graph graph;
  std::deque<tbb::flow::continue_node<message>> nodes;
  for (std::size_t task = 0; task < job.shape.size(); ++task) {
    nodes.emplace_back(graph, [&job, task](const message& /*go*/) { job.compute(task); });
    for (const std::size_t input : job.shape[task]) tbb::flow::make_edge(nodes[input], nodes[task]);
  }
  job.time(state, [&] {
    nodes.front().try_put(message());
    graph.wait_for_all();
  });
}

/// For shapes whose tasks have two predecessors at most.
void openmp_graph(graph_job& job, benchmark::State& state) {
  job.time(state, [&job] {
#pragma omp parallel num_threads(threads())
#pragma omp single
    for (std::size_t task = 0; task < job.shape.size(); ++task) {
      const std::vector<std::size_t>& inputs = job.shape[task];
      [[maybe_unused]] const std::uint64_t* const own = &job.values[task];
      [[maybe_unused]] const auto* const one = inputs.empty() ? own : &job.values[inputs.front()];
      [[maybe_unused]] const auto* const other = inputs.empty() ? own : &job.values[inputs.back()];
#pragma omp task firstprivate(task) depend(in : one[0], other[0]) depend(out : own[0])
      job.compute(task);
    }
  });
}

void add_graph(const std::string& row, graph_shape (*make)(), int rounds, bool with_openmp) {
  const auto time = [=](void (*runtime)(graph_job&, benchmark::State&)) -> timed_body {
    return [=](benchmark::State& state) {
      graph_job job{make(), rounds};
      runtime(job, state);
    };
  };
  add_timings(row, {{"serial", time(serial_graph)},
                    {"tine", time(tine_graph)},
                    {"tbb", in_tbb_arena(time(tbb_graph))}});
  if (with_openmp) add_timings(row, {{"openmp", time(openmp_graph)}});
}

}  // namespace

void add_graph_rows() {
  add_graph("graph_chain", [] { return wavefront(1, 20'000); }, 1, true);
  add_graph("graph_fan", [] { return fan(20'000); }, 1, false);
  add_graph("graph_wavefront_tiny", [] { return wavefront(128, 128); }, 1, true);
  add_graph("graph_wavefront_heavy", [] { return wavefront(64, 64); }, 1000, true);
}

}  // namespace bench
