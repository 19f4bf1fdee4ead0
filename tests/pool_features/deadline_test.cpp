// Tasks that end early: by their deadline, or by `cancel`.

#include "pool_features/helpers.hpp"
#include "support/pool_test.hpp"

namespace tine::test {
namespace {

TINE_POOL_SUITE(Deadlines);
TINE_POOL_SUITE(CancelledTasks);

TEST_P(Deadlines, drop_a_queued_task_while_every_worker_is_busy) {
  const busy_workers busy(pool(), workers());
  future<void> distant = pool().submit({.deadline = 1h}, nothing());
  std::optional<task_outcome> told;
  const auto start = steady_clock::now();
  future<void> late = pool().submit(
      {.deadline = 2ms, .on_dropped = [&](task_outcome why) { told = why; }}, forbidden());
  EXPECT_EQ(outcome_of(late), task_outcome::timed_out);
  EXPECT_GE(steady_clock::now() - start, 2ms);
  EXPECT_EQ(told, task_outcome::timed_out);
  EXPECT_EQ(pool().stats().timed_out, 1U);
  EXPECT_FALSE(distant.is_ready());
}

TEST_P(Deadlines, that_have_passed_never_let_a_task_start) {
  for (const time_limit past : {time_limit(-1h), time_limit(steady_clock::time_point::min()),
                                time_limit(std::chrono::system_clock::now() - 1h)}) {
    future<void> late = pool().submit({.deadline = past}, forbidden());
    EXPECT_EQ(outcome_of(late), task_outcome::timed_out);
  }
}

TEST_P(Deadlines, that_are_huge_never_pass) {
  for (const time_limit far :
       {time_limit(std::chrono::hours::max()), time_limit(steady_clock::time_point::max()),
        time_limit(std::chrono::system_clock::time_point::max())}) {
    future<void> result = pool().submit({.deadline = far}, nothing());
    EXPECT_EQ(outcome_of(result), task_outcome::completed);
  }
}

TEST_P(Deadlines, cancel_a_running_task_which_may_still_return_or_fail) {
  const auto ending_by = [&](const job& last) {
    task_outcome outcome{};
    with_enough_time([&](std::chrono::milliseconds time) {
      bool dropped = false;
      future<void> result = pool().submit(
          {.deadline = time, .on_dropped = [&](task_outcome) { dropped = true; }}, job([&] {
            outlast_cancellation();
            last();
          }));
      outcome = outcome_of(result);
      return !dropped;
    });
    return outcome;
  };
  EXPECT_EQ(ending_by(sleep_until_cancelled), task_outcome::timed_out);
  EXPECT_EQ(ending_by(nothing()), task_outcome::completed);
  EXPECT_EQ(ending_by(throwing(1)), task_outcome::failed);
}

TEST_P(CancelledTasks, leave_the_queue_at_once) {
  const busy_workers busy(pool(), workers());
  std::optional<task_outcome> told;
  future<void> plain = pool().submit(forbidden());
  future<void> ranked =
      pool().submit({.on_dropped = [&](task_outcome why) { told = why; }}, forbidden());
  for (future<void>* const queued : {&plain, &ranked}) {
    queued->cancel();
    EXPECT_TRUE(queued->is_ready());
    EXPECT_EQ(outcome_of(*queued), task_outcome::cancelled);
  }
  EXPECT_EQ(told, task_outcome::cancelled);
  EXPECT_EQ(pool().stats().cancelled, 2U);
  EXPECT_EQ(pool().stats().queued, 0U);
}

TEST_P(CancelledTasks, destroy_their_captures_behind_a_shield) {
  journal shielded;
  const job last_words = [&] { shielded.add(this_task::stop_requested() ? 0 : 1); };
  future<void> running = pool().submit(with_destructor(sleep_until_cancelled, last_words));
  future<void> held = pool().submit({.not_before = 1h}, with_destructor(forbidden(), last_words));
  wait_until_suspended(pool(), 1);
  running.cancel();
  held.cancel();
  running.wait();
  EXPECT_EQ(shielded.entries(), (numbers{1, 1}));
}

TEST(ACancelledTask, may_hold_the_last_reference_to_its_pool) {
  const auto stopped = std::make_shared<event>();
  auto pool = std::make_shared<tine::pool>(
      pool_options{.workers = 1, .on_worker_stop = [stopped](std::size_t) { stopped->set(); }});
  future<void> held = pool->submit({.not_before = 1h}, job([pool] { ADD_FAILURE(); }));
  pool.reset();
  held.cancel();
  EXPECT_EQ(outcome_of(held), task_outcome::cancelled);
  stopped->wait();
}

TEST(ACancelledContinuation, may_hold_the_last_reference_to_its_pool) {
  const auto released = std::make_shared<event>();
  const auto stopped = std::make_shared<event>();
  auto pool = std::make_shared<tine::pool>(
      pool_options{.workers = 1,
                   .on_worker_start = [released](std::size_t) { released->wait(); },
                   .on_worker_stop = [stopped](std::size_t) { stopped->set(); }});
  promise<void> start;
  future<void> chain =
      pool->run([&] { return start.get_future().then(job([pool] { ADD_FAILURE(); })); });
  start.set_value();
  pool.reset();
  chain.cancel();
  released->set();
  stopped->wait();
}

}  // namespace
}  // namespace tine::test
