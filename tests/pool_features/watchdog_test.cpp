// The watchdog, `health` and task dumps.

#include "pool_features/helpers.hpp"
#include "support/threads.hpp"

namespace tine::test {
namespace {

using testing::AllOf;
using testing::Field;

TEST(TheWatchdog, reports_a_long_task_once_by_name_and_worker) {
  with_enough_time([](std::chrono::milliseconds limit) {
    event_log events;
    tine::pool pool({.workers = 1, .watchdog = limit, .on_event = events.sink()});
    const auto start = steady_clock::now();
    bool started_in_time = false;  // or else it may have been reported before it had its name
    const job slow = [&] {
      started_in_time = steady_clock::now() - start < limit;
      events.await(event_kind::task_overran);
      std::this_thread::sleep_for(2 * limit);
    };
    pool.submit({.name = "slow"}, slow).get();
    if (!started_in_time) return false;
    const std::vector<tine::event> reports = events.all(event_kind::task_overran);
    EXPECT_EQ(reports.size(), 1U);
    EXPECT_EQ(reports.front().worker, 0U);
    EXPECT_GE(reports.front().duration, limit);
    EXPECT_THAT(to_string(reports.front()), HasSubstr("\"slow\" on worker 0 has been running"));
    return true;
  });
}

TEST(TheWatchdog, reports_a_stuck_pool_with_an_empty_queue_and_its_recovery) {
  event_log events;
  tine::pool pool({.workers = 2, .watchdog = 2ms, .on_event = events.sink()});
  {
    const busy_workers first(pool, 1);
    wait_until([&] { return pool.health().stuck_workers == 1; });
    EXPECT_TRUE(pool.health().healthy);
    EXPECT_TRUE(events.all(event_kind::pool_stuck).empty());

    const busy_workers second(pool, 1);
    events.await(event_kind::pool_stuck);
    EXPECT_FALSE(pool.health().healthy);
    EXPECT_EQ(pool.health().stuck_workers, 2U);
  }
  events.await(event_kind::pool_recovered);
  pool.wait_idle();
  EXPECT_TRUE(pool.health().healthy);
}

TEST(TheWatchdog, does_not_count_the_time_for_which_a_task_is_suspended) {
  tine::pool pool({.workers = 1, .watchdog = 1ms, .on_event = [](const tine::event&) {}});
  future<void> sleeping = pool.submit(job(sleep_until_cancelled));
  wait_until_suspended(pool, 1);
  EXPECT_TRUE(pool.health().healthy);
  std::this_thread::sleep_for(5ms);
  EXPECT_TRUE(pool.health().healthy);
  sleeping.cancel();
}

TEST(TheWatchdog, wakes_for_a_task_that_comes_just_as_it_dozes_off) {
  event_log events;
  tine::pool pool({.workers = 1, .watchdog = 200us, .on_event = events.sink()});
  for (int i = 0; i < 100; ++i) {
    const std::size_t before = events.all(event_kind::pool_recovered).size();
    std::this_thread::sleep_for(i * 3us);
    {
      const busy_workers busy(pool, 1);
      wait_until([&] { return events.all(event_kind::pool_stuck).size() > before; });
    }
    pool.wait_idle();
    wait_until([&] {
      return events.all(event_kind::pool_recovered).size() ==
             events.all(event_kind::pool_stuck).size();
    });
  }
}

TEST(AnIdlePool, makes_no_wake_ups_with_the_watchdog_and_adaptive_sizing_on) {
  tine::pool pool({.workers = 1,
                   .adaptive = {.max_workers = 2, .grow_after = 1ms, .shrink_after = 2ms},
                   .watchdog = 1ms,
                   .metrics = true,
                   .name = "calm",
                   .on_event = [](const tine::event&) {}});
  {
    const busy_workers busy(pool, 2);
  }
  pool.post({.not_before = 1h}, forbidden());
  wait_until([&] { return pool.size() == 1 && threads_named("calm-").size() == 2; });
  const std::vector<pid_t> threads = threads_named("calm-");
  // A pool that polls never gets through this, since 50 intervals fit in each round.
  long before = 0;
  do {
    wait_until_all_asleep(threads);
    before = context_switches(threads);
    std::this_thread::sleep_for(25ms);
  } while (context_switches(threads) != before);
  EXPECT_TRUE(pool.health().healthy);
}

auto is_task(const std::string& name, const std::string& waits_on, bool is_fork = false) {
  return AllOf(Field(&task_info::name, name), Field(&task_info::waits_on, waits_on),
               Field(&task_info::is_fork, is_fork));
}

TEST(ATaskDump, lists_running_and_suspended_tasks_and_what_each_waits_on) {
  channel<int> requests(1);
  event stolen;
  event released;
  tine::pool pool(2);
  EXPECT_TRUE(pool.tasks().empty());
  pool.post({.name = "reader"}, job([&] { EXPECT_FALSE(requests.receive()); }));
  wait_until_suspended(pool, 1);
  pool.post({.name = "solver"}, job([&] {
              join([&] { released.wait(); },
                   [&] {
                     stolen.set();
                     released.wait();
                   });
            }));
  stolen.wait();
  pool.post({.name = "queued"}, nothing());
  EXPECT_THAT(pool.tasks(),
              testing::UnorderedElementsAre(is_task("reader", "a channel"), is_task("solver", ""),
                                            is_task("", "", true)));
  released.set();
  requests.close();
  pool.wait_idle();
  EXPECT_TRUE(pool.tasks().empty());
}

}  // namespace
}  // namespace tine::test
