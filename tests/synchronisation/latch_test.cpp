#include <gtest/gtest.h>

#include <atomic>
#include <memory>
#include <stdexcept>
#include <thread>

#include <tine/tine.hpp>

#include "support/cancelling.hpp"
#include "support/pool_test.hpp"
#include "support/settling.hpp"

namespace tine::test {
namespace {

TINE_POOL_SUITE(latch_test);

TEST_P(latch_test, holds_more_tasks_than_there_are_workers) {
  constexpr int count = 200;
  latch all(count);
  std::atomic<int> arrived = 0;
  for (int i = 0; i < count; ++i) {
    pool().post([&] {
      ++arrived;
      all.arrive_and_wait();
      EXPECT_EQ(arrived, count);
    });
  }
  all.wait();
  pool().wait_idle();
}

TEST_P(latch_test, may_be_destroyed_by_whoever_sees_zero) {
  for (int round = 0; round < 300; ++round) {
    auto done = std::make_unique<latch>(2);
    int written = -1;
    pool().post([&same = *done] { same.arrive_and_wait(); });
    pool().post([&written, round, &same = *done] {
      written = round;
      same.count_down();
    });
    while (round % 2 == 0 && !done->try_wait()) std::this_thread::yield();
    done->wait();
    done.reset();
    ASSERT_EQ(written, round);
  }
}

TEST_P(latch_test, cancellation_ends_a_wait_but_not_an_arrival) {
  const settler tasks(pool());
  latch two(2);
  auto waiter = tasks.start([&] { two.arrive_and_wait(); });
  waiter.cancel();
  EXPECT_THROW(waiter.get(), cancelled);
  EXPECT_THROW(in_cancelled_scope([&] { two.arrive_and_wait(); }), cancelled);
  EXPECT_TRUE(two.try_wait());
  EXPECT_THROW(in_cancelled_scope([&] { two.wait(); }), cancelled);
}

TEST(latch_misuse, bad_counts_throw_and_change_nothing) {
  EXPECT_THROW(latch(-1), std::invalid_argument);
  latch two(2);
  EXPECT_THROW(two.count_down(3), std::invalid_argument);
  EXPECT_THROW(two.count_down(-1), std::invalid_argument);
  EXPECT_THROW(two.arrive_and_wait(-1), std::invalid_argument);
  two.count_down(0);
  EXPECT_FALSE(two.try_wait());
  two.count_down(2);
  EXPECT_TRUE(two.try_wait());
}

}  // namespace
}  // namespace tine::test
