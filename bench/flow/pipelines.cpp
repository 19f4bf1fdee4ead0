// A source, a parallel stage and a last stage whose result depends on the order of the items.

#include <oneapi/tbb/parallel_pipeline.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <tine/tine.hpp>

#include "flow/churn.hpp"
#include "flow/rows.hpp"
#include "harness/harness.hpp"
#include "harness/tbb.hpp"

namespace bench {
namespace {

struct pipeline_load {
  [[nodiscard]] std::uint64_t transform(std::uint64_t item) const {
    return churn(item, is_uneven ? static_cast<int>(churn(item, 2) >> 60U) * rounds / 8 : rounds);
  }

  std::uint64_t items;
  int rounds;
  bool is_uneven = false;
};

/// Apart from the source's counter, so that no runtime suffers from their sharing a cache line.
struct alignas(128) digest {
  void add(std::uint64_t item) { value = value * 31 + item; }

  std::uint64_t value = 0;
};

std::size_t items_in_flight() { return 8 * static_cast<std::size_t>(threads()); }

std::uint64_t serial_pipeline(pipeline_load load) {
  digest result;
  for (std::uint64_t item = 0; item < load.items; ++item) result.add(load.transform(item));
  return result.value;
}

std::uint64_t tine_pipeline(pipeline_load load) {
  alignas(128) std::uint64_t next = 0;
  digest result;
  tine::parallel_pipeline(
      items_in_flight(), [&] { return next < load.items ? std::optional(next++) : std::nullopt; },
      tine::parallel_stage([load](std::uint64_t item) { return load.transform(item); }),
      tine::ordered_stage([&](std::uint64_t item) { result.add(item); }));
  return result.value;
}

std::uint64_t tbb_pipeline(pipeline_load load) {
  alignas(128) std::uint64_t next = 0;
  digest result;
  const auto read = [&](tbb::flow_control& control) {
    if (next == load.items) control.stop();
    return next++;
  };
  using mode = tbb::filter_mode;
  tbb::parallel_pipeline(
      items_in_flight(),
      tbb::make_filter<void, std::uint64_t>(mode::serial_in_order, read) &
          tbb::make_filter<std::uint64_t, std::uint64_t>(
              mode::parallel, [load](std::uint64_t item) { return load.transform(item); }) &
          tbb::make_filter<std::uint64_t, void>(mode::serial_in_order,
                                                [&](std::uint64_t item) { result.add(item); }));
  return result.value;
}

/// OpenMP has no pipeline, but an ordered loop does this one, given the length.
std::uint64_t openmp_pipeline(pipeline_load load) {
  digest result;
#pragma omp parallel for ordered schedule(dynamic) num_threads(threads())
  for (std::uint64_t i = 0; i < load.items; ++i) {
    const std::uint64_t item = load.transform(i);
#pragma omp ordered
    result.add(item);
  }
  return result.value;
}

void add_pipeline(const std::string& row, pipeline_load load) {
  const auto time = [load](std::uint64_t (*run)(pipeline_load)) -> timed_body {
    return [=](benchmark::State& state) {
      expecting(serial_pipeline(load), [=] { return run(load); })(state);
    };
  };
  add_timings(row, {{"serial", time(serial_pipeline)},
                    {"tine", time(tine_pipeline)},
                    {"tbb", in_tbb_arena(time(tbb_pipeline))},
                    {"openmp", time(openmp_pipeline)}});
}

}  // namespace

void add_pipeline_rows() {
  add_pipeline("pipeline_tiny", {.items = 50'000, .rounds = 1});
  add_pipeline("pipeline_light", {.items = 5'000, .rounds = 1000});
  add_pipeline("pipeline_uneven", {.items = 500, .rounds = 10'000, .is_uneven = true});
}

}  // namespace bench
