// Delayed and periodic tasks.

#include <atomic>
#include <numeric>

#include "pool_features/helpers.hpp"
#include "support/pool_test.hpp"

namespace tine::test {
namespace {

TINE_POOL_SUITE(DelayedTasks);
TINE_POOL_SUITE(PeriodicTasks);

TEST_P(DelayedTasks, start_no_sooner_than_asked_even_for_a_worker_that_awaits_them) {
  pool().post({.not_before = 1h}, forbidden());
  const job awaiting = [&] {
    const auto due = steady_clock::now() + 3ms;
    pool().submit({.not_before = due}, job([due] { EXPECT_GE(steady_clock::now(), due); })).get();
  };
  awaiting();
  on_worker(awaiting);
}

TEST_P(DelayedTasks, are_ignored_by_wait_idle_and_cancelled_by_shutdown) {
  future<void> held = pool().submit({.not_before = 1h}, forbidden());
  future<void> periodic = pool().every(1h, forbidden());
  pool().wait_idle();
  EXPECT_EQ(pool().stats().queued, 2U);
  pool().shutdown();
  EXPECT_EQ(outcome_of(held), task_outcome::cancelled);
  EXPECT_EQ(outcome_of(periodic), task_outcome::cancelled);
  EXPECT_EQ(pool().stats().queued, 0U);
}

TEST_P(DelayedTasks, time_out_if_their_deadline_comes_first) {
  future<void> held = pool().submit({.deadline = 1ms, .not_before = 1h}, forbidden());
  EXPECT_EQ(outcome_of(held), task_outcome::timed_out);
}

TEST(DelayedTasksOnOneWorker, start_in_order_when_they_are_due_at_one_moment) {
  tine::pool pool(1);
  numbers expected(200);
  std::iota(expected.begin(), expected.end(), 0);
  with_enough_time([&](std::chrono::milliseconds time) {
    journal ran;
    const auto due = steady_clock::now() + time;
    for (const int i : expected) pool.post({.not_before = due}, ran.adding(i));
    const bool were_all_held = steady_clock::now() < due;
    wait_until([&] { return ran.entries().size() == expected.size(); });
    EXPECT_TRUE(!were_all_held || ran.entries() == expected);
    return were_all_held;
  });
}

TEST_P(PeriodicTasks, run_on_the_beat_until_cancelled_as_one_submission) {
  std::atomic<int> runs = 0;
  const auto start = steady_clock::now();
  future<void> ticking =
      pool().every(1ms, job([&] { EXPECT_GE(steady_clock::now() - start, ++runs * 1ms); }));
  wait_until([&] { return runs >= 5; });
  ticking.cancel();
  EXPECT_EQ(outcome_of(ticking), task_outcome::cancelled);
  const pool_stats seen = pool().stats();
  EXPECT_EQ(seen.submitted, 1U);
  EXPECT_EQ(seen.cancelled, 1U);
  EXPECT_EQ(seen.completed + seen.queued, 0U);
}

TEST_P(PeriodicTasks, never_overlap_and_end_at_shutdown) {
  std::atomic<int> runs = 0;
  std::atomic<bool> running = false;
  future<void> ticking = pool().every(1us, job([&] {
                                        EXPECT_FALSE(running.exchange(true));
                                        this_task::sleep_for(1ms);
                                        running = false;
                                        ++runs;
                                      }));
  wait_until([&] { return runs >= 3; });
  pool().shutdown();
  EXPECT_EQ(outcome_of(ticking), task_outcome::cancelled);
}

TEST_P(PeriodicTasks, may_start_at_once_and_end_at_their_deadline) {
  event ran;
  future<void> once =
      pool().every(std::chrono::hours::max(), job([&] { ran.set(); }), {.not_before = 0ms});
  ran.wait();
  future<void> ticking = pool().every(100us, nothing(), {.deadline = 3ms});
  EXPECT_EQ(outcome_of(ticking), task_outcome::timed_out);
  EXPECT_FALSE(once.is_ready());
}

TEST(APeriodicTask, ends_when_it_throws_and_is_reported) {
  event_log events;
  tine::pool pool({.workers = 2, .on_event = events.sink()});
  int runs = 0;
  const job third_fails = [&] {
    if (++runs == 3) throw test_error(runs);
  };
  future<void> ticking = pool.every(100us, third_fails, {.name = "tick"});
  EXPECT_EQ(thrown_id([&] { ticking.get(); }), 3);
  EXPECT_EQ(events.await(event_kind::task_failed).task, "tick");
}

}  // namespace
}  // namespace tine::test
