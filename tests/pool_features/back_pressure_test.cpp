// A bounded queue, its four policies, and the limit on tasks in flight.

#include <unistd.h>

#include <atomic>
#include <latch>

#include "pool_features/helpers.hpp"
#include "support/threads.hpp"

namespace tine::test {
namespace {

using enum overflow_policy;

/// One worker, which is held, and a queue of `capacity`.
struct held_pool {
  held_pool(std::size_t capacity, overflow_policy policy)
      : pool({.workers = 1, .queue_capacity = capacity, .on_full = policy}) {}

  void drain() {
    busy.reset();
    pool.wait_idle();
  }

  journal ran;
  tine::pool pool;
  std::unique_ptr<busy_workers> busy = std::make_unique<busy_workers>(pool, 1);
};

TEST(AFullQueue, rejects_until_there_is_room) {
  held_pool held(2, reject);
  held.pool.post(held.ran.adding(1));
  future<void> second = held.pool.submit(forbidden());
  EXPECT_EQ(refusal_of(held.pool, forbidden()), rejection::queue_full);
  second.cancel();
  held.pool.post(held.ran.adding(2));
  held.drain();
  EXPECT_EQ(held.ran.entries(), (numbers{1, 2}));
  EXPECT_EQ(held.pool.stats().rejected, 1U);
}

TEST(AFullQueue, leaves_the_callable_of_try_submit_alone_under_every_policy) {
  for (const overflow_policy policy : {block, reject, caller_runs, discard_oldest}) {
    held_pool held(1, policy);
    EXPECT_TRUE(held.pool.try_submit(held.ran.adding(1)));
    job refused = held.ran.adding(2);
    EXPECT_FALSE(held.pool.try_submit(std::move(refused)));
    held.pool.run([&] { EXPECT_FALSE(held.pool.try_submit(forbidden())); });
    held.drain();
    refused();
    EXPECT_EQ(held.ran.entries(), (numbers{1, 2}));
  }
}

TEST(AFullQueue, blocks_submitters_until_there_is_room) {
  held_pool held(1, block);
  held.pool.post(held.ran.adding(1));
  tine::pool clients(1);
  for (const int id : {2, 3}) clients.post(job([&, id] { held.pool.post(held.ran.adding(id)); }));
  wait_until_suspended(clients, 2);
  EXPECT_EQ(held.pool.stats().queued, 1U);
  held.busy.reset();
  clients.wait_idle();
  held.drain();
  EXPECT_THAT(held.ran.entries(), testing::UnorderedElementsAre(1, 2, 3));
}

TEST(AFullQueue, blocks_for_no_longer_than_the_timeout) {
  tine::pool pool({.workers = 1, .queue_capacity = 1, .block_timeout = 5ms});
  const busy_workers busy(pool, 1);
  pool.post(nothing());
  const auto start = steady_clock::now();
  EXPECT_EQ(refusal_of(pool, forbidden()), rejection::queue_full);
  EXPECT_GE(steady_clock::now() - start, 5ms);
}

TEST(AFullQueue, lets_a_blocked_submitter_be_cancelled) {
  held_pool held(1, block);
  held.pool.post(nothing());
  EXPECT_THROW(with_timeout(1ms, [&] { held.pool.post(forbidden()); }), timed_out);
  EXPECT_EQ(held.pool.stats().submitted, 2U);
}

TEST(AFullQueue, does_not_block_the_pools_own_tasks) {
  for (const int workers : {1, 2, 4, 32}) {
    std::atomic<int> ran = 0;
    std::latch all_started(workers);
    tine::pool pool({.workers = workers, .queue_capacity = 1});
    for (int i = 0; i < workers; ++i) {
      pool.post(job([&] {
        all_started.arrive_and_wait();
        for (int child = 0; child < 10; ++child) pool.post(job([&] { ++ran; }));
      }));
    }
    pool.wait_idle();
    EXPECT_EQ(ran, 10 * workers);
  }
}

TEST(AFullQueue, has_the_caller_run_the_task_inside_the_pool) {
  held_pool held(1, caller_runs);
  held.pool.post(held.ran.adding(2));
  future<void> result = held.pool.submit(job([&, caller = gettid()] {
    EXPECT_EQ(gettid(), caller);
    EXPECT_EQ(&current_pool(), &held.pool);
    held.ran.add(1);
    throw test_error(7);
  }));
  EXPECT_TRUE(result.is_ready());
  EXPECT_EQ(thrown_id([&] { result.get(); }), 7);
  EXPECT_THROW(held.pool.post({.not_before = 1h}, forbidden()), rejected);
  held.drain();
  EXPECT_EQ(held.ran.entries(), (numbers{1, 2}));
}

TEST(AFullQueue, discards_the_oldest_task_and_tells_it_at_once) {
  held_pool held(2, discard_oldest);
  std::optional<task_outcome> told;
  const long live = tracked::live();
  future<void> oldest = held.pool.submit({.on_dropped = [&](task_outcome why) { told = why; }},
                                         job([capture = tracked()] { ADD_FAILURE(); }));
  held.pool.post(held.ran.adding(1));
  held.pool.post(held.ran.adding(2));
  EXPECT_EQ(told, task_outcome::discarded);
  EXPECT_EQ(tracked::live(), live);
  EXPECT_TRUE(oldest.is_ready());
  EXPECT_EQ(outcome_of(oldest), task_outcome::discarded);
  EXPECT_EQ(held.pool.stats().discarded, 1U);
  held.drain();
  EXPECT_EQ(held.ran.entries(), (numbers{1, 2}));
}

TEST(AFullQueue, discards_from_the_lowest_priority_even_if_that_is_the_newcomer) {
  held_pool held(2, discard_oldest);
  held.pool.post({.priority = 2}, held.ran.adding(1));
  held.pool.post({.priority = 1}, forbidden());
  held.pool.post({.priority = 2}, held.ran.adding(2));
  held.pool.post({.priority = 1}, forbidden());
  held.pool.post({.priority = 1, .not_before = 1h}, forbidden());
  held.drain();
  EXPECT_EQ(held.ran.entries(), (numbers{1, 2}));
  EXPECT_EQ(held.pool.stats().discarded, 3U);
}

/// A task that calls `while_copied` between its admission and its arrival in the queue.
struct slow_to_copy {
  explicit slow_to_copy(const job& hook) : while_copied(hook) {}
  slow_to_copy(const slow_to_copy& other) : while_copied(other.while_copied) { while_copied(); }
  void operator()() const {}
  const job& while_copied;
};

TEST(AFullQueue, keeps_its_bound_when_a_later_submitter_overtakes_an_earlier_one) {
  held_pool held(1, discard_oldest);
  const job overtake = [&] { held.pool.post(nothing()); };
  held.pool.post(slow_to_copy(overtake));
  EXPECT_EQ(held.pool.stats().queued, 1U);
}

TEST(AFullQueue, gets_its_place_back_if_the_task_cannot_be_made) {
  held_pool held(1, reject);
  EXPECT_THROW(held.pool.post(slow_to_copy(throwing(1))), test_error);
  EXPECT_EQ(refusal_of(held.pool), std::nullopt);
  held.drain();
}

TEST(AFullQueue, never_holds_up_run_or_its_forks) {
  held_pool held(1, reject);
  held.pool.post(nothing());
  held.pool.run([&] { join(held.ran.adding(1), held.ran.adding(2)); });
  EXPECT_EQ(held.ran.entries(), (numbers{1, 2}));
}

TEST(TasksInFlight, are_limited_so_that_waiting_tasks_fill_the_queue) {
  tine::latch released(1);
  tine::pool pool({.workers = 2, .queue_capacity = 3, .on_full = reject, .max_in_flight = 2});
  const std::vector<pid_t> threads = worker_threads(pool);
  for (int i = 0; i < 5; ++i) {
    pool.post(job([&] { released.wait(); }));
    wait_until_all_asleep(threads);
  }
  EXPECT_EQ(pool.stats().suspended, 2U);
  EXPECT_EQ(refusal_of(pool), rejection::queue_full);
  released.count_down();
  pool.wait_idle();
  EXPECT_EQ(pool.stats().completed, 2U + 5U);
}

TEST(TasksInFlight, may_wait_for_the_tasks_that_they_start) {
  tine::pool pool({.workers = 1, .max_in_flight = 1});
  const job parent = [] { EXPECT_EQ(async(nothing()).wait_for(1h), std::future_status::ready); };
  pool.submit(parent).get();
}

}  // namespace
}  // namespace tine::test
