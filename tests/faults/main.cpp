// Usage: faults_test [SCENARIO]
// Plays each scenario again and again, and has the system refuse its first request, then its
// second, and so on. It must throw or fall back: it must not hang, crash, leak or lose a task.

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <cstdlib>
#include <iostream>
#include <latch>
#include <span>
#include <string_view>

#include "faults/scenario.hpp"
#include "platform/sanitizers.hpp"

#if TINE_ASAN
#include <sanitizer/lsan_interface.h>
#endif

namespace tine::test {
namespace {

struct trial {
  int workers;
  long refused;  ///< How many requests in a row. A long shortage hits the error paths too.
  long granted = 0;
};

constexpr std::array<trial, 4> all_plans{{{1, 1}, {2, 20}, {2, 1}, {1, 20}}};
/// A process costs ten times as much under a sanitizer.
constexpr auto plans = std::span(all_plans).first(TINE_ASAN != 0 || TINE_TSAN != 0 ? 2 : 4);

enum class verdict_code { survived = 10, nothing_refused };

void expect_in_working_order(pool& host) {
  const auto [one, nothing] =
      host.submit([] { return join([] { return 1; }, this_task::yield); }).get();
  expect(one == 1);
  host.wait_idle();
  const pool_stats counted = host.stats();
  expect(counted.submitted == counted.completed + counted.failed + counted.rejected +
                                  counted.discarded + counted.cancelled + counted.timed_out);
}

/// A new process for each trial lets it meet all that tine sets up on first use.
[[noreturn]] void play_in_this_process(const scenario& chosen, trial plan) {
  alarm(30);
  {
    std::latch started(plan.workers);
    pool host({.workers = plan.workers, .on_worker_start = [&](std::size_t /*index*/) {
                 if (!started.try_wait()) started.count_down();
               }});
    started.wait();
    plan_faults(plan.granted, plan.refused);
    survives([&] { chosen.play(host); });
    survives([&] { host.wait_idle(); });
    end_faults();
    expect_in_working_order(host);
  }
  expect(owed_tasks == 0);
  expect(tracked::live() == 0);
  expect(live_mappings() == 0);
#if TINE_ASAN
  __lsan_do_leak_check();
#endif
  _exit(static_cast<int>(has_refused() ? verdict_code::survived : verdict_code::nothing_refused));
}

struct tally {
  int survived = 0;
  int failed = 0;
};

/// Moves the shortage on by one request at a time, until it comes after the scenario's end.
void try_every_request(const scenario& chosen, trial plan, tally& trials) {
  for (;; ++plan.granted) {
    const pid_t child = fork();
    if (child == 0) play_in_this_process(chosen, plan);
    int status = 0;
    expect(waitpid(child, &status, 0) == child);
    const int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    if (code == static_cast<int>(verdict_code::nothing_refused)) return;
    if (code != static_cast<int>(verdict_code::survived)) {
      const bool hung = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
      std::cerr << (hung ? "HUNG: " : "FAILED: ") << chosen.name << ", on " << plan.workers
                << " workers, with " << plan.refused << " requests refused after " << plan.granted
                << '\n';
      ++trials.failed;
      return;
    }
    ++trials.survived;
  }
}

int try_scenarios(std::string_view wanted) {
  tally trials;
  for (const std::span<const scenario> family : {work_scenarios(), pool_scenarios()}) {
    for (const scenario& one : family) {
      if (one.name.find(wanted) == std::string_view::npos) continue;
      for (const trial plan : plans) try_every_request(one, plan, trials);
    }
  }
  std::cout << trials.survived << " shortages survived, " << trials.failed << " not\n";
  return trials.failed == 0 && trials.survived != 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace tine::test

// A race must end its trial, and no trial may sleep for a second as it exits.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __tsan_default_options() { return "halt_on_error=1:atexit_sleep_ms=0"; }

int main(int argc, char** argv) { return tine::test::try_scenarios(argc > 1 ? argv[1] : ""); }
