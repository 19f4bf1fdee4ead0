// The three ways to shut down.

#include <latch>

#include "pool_features/helpers.hpp"
#include "support/pool_test.hpp"

namespace tine::test {
namespace {

TINE_POOL_SUITE(Shutdowns);

TEST_P(Shutdowns, that_cancel_drop_what_is_queued_and_interrupt_what_runs) {
  std::vector<future<void>> results;
  results.reserve(static_cast<std::size_t>(workers()) + 3);
  std::latch all_started(workers());
  const job running = [&] {
    all_started.count_down();
    hold_until_cancelled();
  };
  for (int i = 0; i < workers(); ++i) results.push_back(pool().submit(running));
  all_started.wait();
  journal told;
  const auto tell = [&](task_outcome why) { told.add(why == task_outcome::cancelled ? 1 : 0); };
  results.push_back(pool().submit(forbidden()));
  results.push_back(pool().submit({.on_dropped = tell}, forbidden()));
  results.push_back(pool().submit({.on_dropped = tell, .not_before = 1h}, forbidden()));

  const shutdown_report left = pool().shutdown_now();
  EXPECT_FALSE(left.drained);
  EXPECT_EQ(told.entries(), (numbers{1, 1}));
  EXPECT_EQ(left.dropped, 3U);
  EXPECT_EQ(left.interrupted.size(), static_cast<std::size_t>(workers()));
  for (future<void>& result : results) EXPECT_TRUE(result.is_ready());
  EXPECT_EQ(outcome_of(results.back()), task_outcome::cancelled);
}

TEST_P(Shutdowns, that_cancel_reach_suspended_tasks_and_all_that_they_add) {
  future<void> sleeping = pool().submit(job([&] {
    outlast_cancellation();
    pool().post(forbidden());
    sleep_until_cancelled();
  }));
  wait_until_suspended(pool(), 1);
  pool().shutdown_now();
  EXPECT_EQ(outcome_of(sleeping), task_outcome::cancelled);
  EXPECT_EQ(pool().stats().cancelled, 2U);
}

TEST_P(Shutdowns, with_a_limit_say_that_all_was_done_in_time) {
  journal ran;
  pool().post(job([&] {
    this_task::sleep_for(2ms);
    pool().post(ran.adding(1));
  }));
  const shutdown_report left = pool().shutdown_for(1h);
  EXPECT_TRUE(left.drained);
  EXPECT_EQ(left.dropped + left.interrupted.size(), 0U);
  EXPECT_EQ(ran.entries(), numbers{1});
}

TEST_P(Shutdowns, may_be_repeated_in_any_mode_and_refuse_all_work) {
  EXPECT_TRUE(pool().shutdown_now().drained);
  pool().shutdown();
  EXPECT_TRUE(pool().shutdown_for(0ms).drained);
  pool().resize(3);
  pool().wait_idle();
  EXPECT_EQ(refusal_of(pool(), forbidden()), rejection::shut_down);
  EXPECT_THROW(pool().every(1ms, forbidden()), rejected);
  EXPECT_FALSE(pool().try_submit(forbidden()));
  EXPECT_THROW(pool().run(forbidden()), rejected);
  EXPECT_FALSE(pool().health().healthy);
}

TEST(AShutdown, with_a_limit_reports_what_was_left_and_does_not_wait_for_it) {
  event started;
  event released;
  tine::pool pool(1);
  future<void> deaf = pool.submit({.name = "deaf"}, job([&] {
                                    started.set();
                                    released.wait();
                                    EXPECT_TRUE(this_task::stop_requested());
                                  }));
  started.wait();
  future<void> queued = pool.submit(forbidden());
  const auto start = steady_clock::now();
  const shutdown_report left = pool.shutdown_for(3ms);
  EXPECT_GE(steady_clock::now() - start, 3ms);
  EXPECT_FALSE(left.drained);
  EXPECT_EQ(left.dropped, 1U);
  EXPECT_THAT(left.interrupted, testing::ElementsAre(testing::Field(&task_info::name, "deaf")));
  EXPECT_EQ(outcome_of(queued), task_outcome::cancelled);
  released.set();
  pool.shutdown();
  EXPECT_TRUE(deaf.is_ready());
}

TEST(AShutdown, that_cancels_counts_a_task_as_cancelled_if_what_it_awaited_was) {
  tine::pool pool({.workers = 1, .max_in_flight = 1});
  future<void> awaited;
  tine::latch submitted(1);
  future<void> waiting = pool.submit(job([&] {
    submitted.wait();
    static_cast<void>(awaited.wait_for(1h));
    awaited.get();
  }));
  wait_until_suspended(pool, 1);
  awaited = pool.submit(forbidden());
  // Holds the shutdown up after it has dropped `awaited`, and before it cancels anything.
  pool.post({.on_dropped = [&](task_outcome) { wait_until([&] { return waiting.is_ready(); }); }},
            forbidden());
  submitted.count_down();
  pool.shutdown_now();
  EXPECT_EQ(pool.stats().cancelled, 3U);
}

TEST(AShutdown, that_cancels_reaches_a_task_that_its_caller_runs) {
  tine::pool pool({.workers = 1, .queue_capacity = 1, .on_full = overflow_policy::caller_runs});
  pool.post({.not_before = 1h}, forbidden());
  tine::pool clients(1);
  clients.post(job([&] { pool.post(job(sleep_until_cancelled)); }));
  wait_until_suspended(clients, 1);
  pool.shutdown_now();
  EXPECT_EQ(pool.stats().cancelled, 2U);
}

TEST(AShutdown, rejects_blocked_submitters_even_from_the_destructor) {
  tine::pool clients(1);
  tine::pool pool({.workers = 1, .queue_capacity = 1});
  pool.post({.not_before = 1h}, forbidden());
  for (int i = 0; i < 3; ++i) {
    clients.post(job([&] { EXPECT_EQ(refusal_of(pool, forbidden()), rejection::shut_down); }));
  }
  wait_until([&] {
    return std::ranges::count(clients.tasks(), "room in a pool's queue", &task_info::waits_on) == 3;
  });
}

TEST(AShutdown, rejects_what_the_sink_submits_too_late_for_any_worker) {
  event reported;
  tine::pool* self = nullptr;
  std::optional<rejection> answer;
  const auto sink = [&](const tine::event& said) {
    if (said.kind != event_kind::task_overran) return;
    reported.set();
    wait_until([] { return threads_named("late-0").empty(); });
    answer = refusal_of(*self, forbidden());
  };
  const auto overrun = [&](std::size_t) { self->post(job([&] { reported.wait(); })); };
  tine::pool pool({.workers = 1,
                   .queue_capacity = 10,
                   .watchdog = 1ms,
                   .name = "late",
                   .on_worker_stop = overrun,
                   .on_event = sink});
  self = &pool;
  pool.shutdown();
  EXPECT_EQ(answer, rejection::shut_down);
}

}  // namespace
}  // namespace tine::test
