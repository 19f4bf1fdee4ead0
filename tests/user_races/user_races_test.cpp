// tine is clean under ThreadSanitizer without hiding its users' races from it.

#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <thread>

#include <tine/tine.hpp>

#include "support/workloads.hpp"

namespace tine::test {
namespace {

volatile int contested = 0;

/// Takes two sides through their steps in turn. Its atomics are relaxed, and so order nothing.
class duel {
 public:
  duel(void (*prelude)(), bool locked) : prelude_(prelude), locked_(locked) {}

  void play(int side) {
    take_turn(side, [] {});
    take_turn(2 + side, [] {});  // so both are running, each on its own thread
    prelude_();
    fork_leaves(8, [] {});
    take_turn(4 + side, [] {});
    take_turn(6 + side, [&] {
      std::unique_lock held(lock_, std::defer_lock);
      if (locked_) held.lock();
      contested = side;
      fork_leaves(8, [] {});
    });
    take_turn(8 + side, [] {});
  }

 private:
  void take_turn(int turn, const std::function<void()>& step) {
    while (turn_.load(std::memory_order_relaxed) != turn) std::this_thread::yield();
    step();
    turn_.store(turn + 1, std::memory_order_relaxed);
  }

  void (*prelude_)();
  bool locked_;
  mutex lock_;
  std::atomic<int> turn_ = 0;
};

void play_as_branches(pool& host, duel& both) {
  host.run([&] { join([&] { both.play(0); }, [&] { both.play(1); }); });
}

void play_as_tasks(pool& host, duel& both) {
  for (const int side : {0, 1}) host.post([&both, side] { both.play(side); });
  host.wait_idle();
}

/// Under a lock there must be no report, or the one without it would prove nothing.
void expect_report_unless_locked(void (*start)(pool&, duel&), void (*prelude)()) {
  const auto run_and_exit = [&](bool locked) {
    {
      duel both(prelude, locked);
      pool host(2);
      start(host, both);
    }
    std::exit(EXIT_SUCCESS);  // NOLINT(concurrency-mt-unsafe): the workers have ended
  };
  EXPECT_DEATH(run_and_exit(false), "ThreadSanitizer: data race.*Location is global.*contested");
  EXPECT_EXIT(run_and_exit(true), testing::ExitedWithCode(EXIT_SUCCESS), "");
}

TEST(a_race, between_the_branches_of_a_join_is_reported) {
  expect_report_unless_locked(play_as_branches, [] {});
}

TEST(a_race, between_submitted_tasks_is_reported) {
  expect_report_unless_locked(play_as_tasks, [] {});
}

TEST(a_race, between_tasks_that_have_been_suspended_is_reported) {
  expect_report_unless_locked(play_as_tasks, this_task::yield);
}

}  // namespace
}  // namespace tine::test
