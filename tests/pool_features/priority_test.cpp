// The order in which queued tasks start.

#include <atomic>
#include <climits>

#include "pool_features/helpers.hpp"

namespace tine::test {
namespace {

TEST(Priorities, start_highest_first_and_in_order_among_equals) {
  journal ran;
  tine::pool pool(1);
  {
    const busy_workers busy(pool, 1);
    pool.post(ran.adding(4));
    pool.post({.priority = INT_MIN}, ran.adding(8));
    pool.post({.priority = 5}, ran.adding(2));
    pool.post({.priority = -1}, ran.adding(7));
    pool.post({.name = "unranked"}, ran.adding(5));
    pool.run([&] { pool.post({.priority = 5}, ran.adding(3)); });
    pool.post(ran.adding(6));
    pool.post({.priority = INT_MAX}, ran.adding(1));
  }
  pool.wait_idle();
  EXPECT_EQ(ran.entries(), (numbers{1, 2, 3, 4, 5, 6, 7, 8}));
}

TEST(Priorities, rank_async_as_zero) {
  journal ran;
  tine::pool pool(1);
  pool.post(job([&] {
    pool.post({.priority = -1}, ran.adding(3));
    async(ran.adding(2));
    pool.post({.priority = 1}, ran.adding(1));
  }));
  pool.wait_idle();
  EXPECT_EQ(ran.entries(), (numbers{1, 2, 3}));
}

TEST(Priorities, let_continuations_from_outside_keep_up_with_a_backlog) {
  constexpr int each = 60;
  journal ran;
  tine::pool pool({.workers = 1, .queue_capacity = each});
  {
    const busy_workers busy(pool, 1);
    for (int i = 0; i < each; ++i) {
      pool.post(ran.adding(0));
      promise<void> start;
      pool.run([&] { start.get_future().then(ran.adding(1)); });
      start.set_value();
    }
  }
  pool.wait_idle();
  const numbers order = ran.entries();
  ASSERT_EQ(order.size(), 2 * each);
  EXPECT_GE(std::count(order.begin(), order.begin() + each, 1), each / 2);
}

TEST(Ageing, lifts_a_task_by_one_level_for_each_interval_that_it_waits) {
  journal ran;
  tine::pool pool({.workers = 1, .ageing = 1ms});
  {
    const busy_workers busy(pool, 1);
    pool.post({.priority = 0}, ran.adding(2));
    std::this_thread::sleep_for(5ms);
    pool.post({.priority = 3}, ran.adding(3));
    pool.post({.priority = 1'000'000}, ran.adding(1));
  }
  pool.wait_idle();
  EXPECT_EQ(ran.entries(), (numbers{1, 2, 3}));
}

TEST(Ageing, gets_a_task_past_continuations_that_never_end) {
  std::atomic<bool> arrived = false;
  job spin;
  tine::pool pool({.workers = 1, .ageing = 1ms});
  spin = [&] {
    if (arrived) return;
    promise<void> start;
    start.get_future().then(spin);
    start.set_value();
  };
  pool.post(spin);
  pool.submit({.priority = -1}, job([&] { arrived = true; })).get();
}

TEST(AnOutsideTask, starts_while_others_keep_respawning) {
  for (const std::size_t capacity : {0U, 100U}) {
    std::atomic<bool> arrived = false;
    job by_post;
    job by_async;
    tine::pool pool({.workers = 2, .queue_capacity = capacity});
    by_post = [&] { arrived ? void() : pool.post(by_post); };
    by_async = [&] { arrived ? void() : static_cast<void>(async(by_async)); };
    for (int i = 0; i < 4; ++i) pool.post(i % 2 == 0 ? by_post : by_async);
    pool.submit(job([&] { arrived = true; })).get();
  }
}

}  // namespace
}  // namespace tine::test
