// `resize`, and pools that size themselves.

#include <atomic>
#include <latch>
#include <random>

#include "pool_features/helpers.hpp"
#include "support/seed.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

void wait_for_threads(const std::string& prefix, std::size_t count) {
  wait_until([&] { return threads_named(prefix).size() == count; });
}

TEST(Resizing, up_gives_the_backlog_to_the_new_workers) {
  std::latch all_started(4);
  tine::pool pool(1);
  for (int i = 0; i < 4; ++i) pool.post(job([&] { all_started.arrive_and_wait(); }));
  pool.resize(4);
  EXPECT_EQ(pool.size(), 4U);
  pool.wait_idle();
}

TEST(Resizing, down_does_not_wait_and_ends_the_surplus_threads) {
  tine::pool pool({.workers = 4, .name = "shrink"});
  {
    const busy_workers busy(pool, 4);
    for (int i = 0; i < 100; ++i) pool.post(nothing());
    pool.resize(1);
    EXPECT_EQ(pool.size(), 1U);
  }
  pool.wait_idle();
  EXPECT_EQ(pool.stats().completed, 104U);
  wait_for_threads("shrink-", 1);
  pool.resize(3);
  const busy_workers all_are_back(pool, 3);
}

TEST(Resizing, down_keeps_a_thread_until_its_suspended_tasks_end) {
  std::latch both_started(2);
  tine::latch released(1);
  tine::pool pool({.workers = 2, .name = "linger"});
  for (int i = 0; i < 2; ++i) {
    pool.post(job([&] {
      both_started.arrive_and_wait();
      released.wait();
    }));
  }
  wait_until_suspended(pool, 2);
  pool.resize(1);
  for (int i = 0; i < 20; ++i) pool.submit(nothing()).get();
  EXPECT_EQ(threads_named("linger-").size(), 2U);
  released.count_down();
  wait_for_threads("linger-", 1);
  EXPECT_EQ(pool.stats().per_worker.at(1).tasks, 1U);
}

TEST(Resizing, from_the_pools_own_tasks_loses_nothing_under_load) {
  std::mt19937_64 random(announce_seed());
  std::atomic<int> ran = 0;
  std::atomic<int> live_workers = 0;
  tine::pool pool({.workers = 2,
                   .on_worker_start = [&](std::size_t) { ++live_workers; },
                   .on_worker_stop = [&](std::size_t) { --live_workers; }});
  for (int i = 0; i < 300; ++i) {
    pool.post(job([&, size = 1 + random() % 8] {
      pool.resize(size);
      future<void> child = async(job([&] { ++ran; }));
      EXPECT_EQ(fib(8), 21);
      this_task::yield();
      child.get();
    }));
  }
  pool.shutdown();
  EXPECT_EQ(ran, 300);
  EXPECT_EQ(live_workers, 0);
}

TEST(AnAdaptivePool, grows_behind_blocked_workers_and_shrinks_when_idle_again_and_again) {
  tine::pool pool({.workers = 1,
                   .adaptive = {.max_workers = 4, .grow_after = 1ms, .shrink_after = 5ms},
                   .name = "elastic"});
  for (int round = 0; round < 3; ++round) {
    {
      const busy_workers busy(pool, 4);
    }
    wait_until([&] { return pool.size() == 1; });
    wait_for_threads("elastic-", 2);  // with the steward
  }
}

TEST(AnAdaptivePool, grows_for_a_fork_that_waits) {
  tine::pool pool({.workers = 1, .adaptive = {.max_workers = 2, .grow_after = 1ms}});
  pool.submit(job([] { join_with_theft(nothing(), nothing()); })).get();
  EXPECT_EQ(pool.size(), 2U);
}

TEST(AnAdaptivePool, grows_behind_a_parked_joiner) {
  event stolen;
  event rescued;
  tine::pool pool({.workers = 2, .adaptive = {.max_workers = 3, .grow_after = 1ms}});
  pool.post(job([&] {
    join_with_theft(nothing(), job([&] {
                      stolen.set();
                      rescued.wait();
                    }));
  }));
  stolen.wait();
  pool.submit(job([&] { rescued.set(); })).get();
  EXPECT_EQ(pool.size(), 3U);
}

TEST(AnAdaptivePool, grows_only_while_work_waits_and_only_to_its_maximum) {
  tine::pool pool({.workers = 1, .adaptive = {.max_workers = 2, .grow_after = 1ms}});
  const busy_workers first(pool, 1);
  std::this_thread::sleep_for(10ms);
  EXPECT_EQ(pool.size(), 1U);
  const busy_workers second(pool, 1);
  pool.post(nothing());
  std::this_thread::sleep_for(10ms);
  EXPECT_EQ(pool.size(), 2U);
}

}  // namespace
}  // namespace tine::test
