// What metrics and the watchdog add to tasks of 10 us. Times are for one task.

#include <chrono>
#include <utility>

#include <tine/tine.hpp>

#include "harness/compute.hpp"
#include "harness/harness.hpp"
#include "service/rows.hpp"

namespace bench {
namespace {

timed_body time_short_tasks(tine::pool_options options) {
  options.workers = threads();
  return [=](benchmark::State& state) {
    constexpr int tasks = 10'000;
    tine::pool pool(options);
    while (state.KeepRunningBatch(tasks)) {
      for (int i = 0; i < tasks; ++i) pool.post([] { compute_for(std::chrono::microseconds(10)); });
      pool.wait_idle();
    }
    check(std::cmp_equal(pool.stats().completed, state.iterations()), "every task to complete");
  };
}

}  // namespace

void add_monitoring_rows() {
  constexpr std::chrono::seconds patience(1);
  add_timings("tasks_of_10us",
              {{"tine", time_short_tasks({})},
               {"tine_monitored", time_short_tasks({.watchdog = patience, .metrics = true})}});
}

}  // namespace bench
