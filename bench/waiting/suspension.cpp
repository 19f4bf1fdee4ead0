// Many tasks suspended at once: the memory that they hold, and how they spread over the workers.

#include <atomic>
#include <chrono>
#include <vector>

#include <tine/tine.hpp>

#include "harness/compute.hpp"
#include "harness/harness.hpp"
#include "harness/process.hpp"
#include "waiting/hosts.hpp"
#include "waiting/rows.hpp"

namespace bench {
namespace {

template <class Host>
figures memory_while_suspended() {
  constexpr int tasks = 100'000;
  Host host(2);
  typename Host::channel gate(1);
  std::atomic<int> started = 0;
  std::atomic<int> released = 0;
  double peak = 0;
  const routine wait_at_gate = [&] {
    if (++started == tasks) {
      peak = memory_kib("VmRSS");
      gate.close();
    }
    if (!gate.receive()) ++released;
  };
  const std::vector<routine> routines(tasks, wait_at_gate);

  const double before = memory_kib("VmRSS");
  host.run(routines);
  check(released == tasks, "every task to see the channel close");
  wait_until_other_threads_sleep();
  return {{"KiB resident per task", (peak - before) / tasks},
          {"MiB kept afterwards", (memory_kib("VmRSS") - before) / 1024}};
}

// No task computes until all have started, and so are bound to their threads: the worst case for a
// scheduler that does not move tasks.
timed_body time_wait_then_compute(int workers) {
  return [=](benchmark::State& state) {
    constexpr int tasks = 1'000;
    tine_host host(workers);
    while (state.KeepRunning()) {
      tine::latch all_started(tasks);
      std::atomic<int> ended = 0;
      host.run(std::vector<routine>(tasks, [&] {
        all_started.arrive_and_wait();
        compute_for(std::chrono::milliseconds(1));
        ++ended;
      }));
      check(ended == tasks, "every task to end");
    }
  };
}

}  // namespace

void add_suspension_rows() {
  add_timings("wait_then_compute_2t",
              {{"tine", time_wait_then_compute(2)}, {"tine_1_worker", time_wait_then_compute(1)}});
  add_figures("suspended_1e5_2t", {{"tine", memory_while_suspended<tine_host>},
                                   {"boost_fiber", memory_while_suspended<fiber_host>}});
}

}  // namespace bench
