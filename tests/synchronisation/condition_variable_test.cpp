#include <gtest/gtest.h>

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <system_error>

#include <tine/tine.hpp>

#include "support/cancelling.hpp"
#include "support/pool_test.hpp"
#include "support/rendezvous.hpp"
#include "support/settling.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

class condition_variable_test : public pool_test {
 protected:
  /// Starts a task that waits once, and returns how its wait ended.
  future<std::cv_status> start_waiter() {
    return tasks.start([this] {
      std::unique_lock held(lock);
      return changed->wait_for(held, std::chrono::hours::max());
    });
  }

  settler tasks{pool()};
  tine::mutex lock;
  std::unique_ptr<tine::condition_variable> changed = std::make_unique<tine::condition_variable>();
};

INSTANTIATE_TEST_SUITE_P(workers, condition_variable_test, testing::Values(1, 2, 4, 32),
                         testing::PrintToStringParamName());

TEST_P(condition_variable_test, a_task_and_a_thread_take_turns) {
  int turn = 0;
  const auto play = [&](int side) {
    for (int i = 0; i < 300; ++i) {
      std::unique_lock held(lock);
      changed->wait(held, [&] { return turn % 2 == side; });
      ++turn;
      changed->notify_one();
    }
  };
  auto task = pool().submit(play, 1);
  play(0);
  task.get();
  EXPECT_EQ(turn, 600);
}

TEST_P(condition_variable_test, notify_one_wakes_the_longest_waiter_only) {
  auto first = start_waiter();
  auto second = start_waiter();
  changed->notify_one();
  EXPECT_EQ(first.get(), std::cv_status::no_timeout);
  tasks.settle();
  EXPECT_FALSE(second.is_ready());
  changed->notify_all();
  EXPECT_EQ(second.get(), std::cv_status::no_timeout);
}

TEST_P(condition_variable_test, timed_waits_end_with_any_kind_of_lock_held) {
  on_worker([&] {
    const std::scoped_lock held(lock);
    EXPECT_EQ(changed->wait_for(lock, 1ms), std::cv_status::timeout);
    EXPECT_EQ(changed->wait_until(lock, std::chrono::system_clock::now()), std::cv_status::timeout);
    EXPECT_FALSE(lock.try_lock());
  });
  std::mutex plain;
  std::unique_lock held(plain);
  int asked = 0;
  EXPECT_FALSE(changed->wait_for(held, -1s, [] { return false; }));
  EXPECT_TRUE(
      changed->wait_until(held, std::chrono::steady_clock::now(), [&] { return ++asked == 2; }));
}

TEST_P(condition_variable_test, a_cancelled_wait_takes_the_lock_before_it_throws) {
  auto waiter = start_waiter();
  std::unique_lock held(lock);
  waiter.cancel();
  tasks.settle();
  EXPECT_FALSE(waiter.is_ready());
  held.unlock();
  EXPECT_THROW(waiter.get(), cancelled);
  held.lock();
  EXPECT_THROW(in_cancelled_scope([&] { changed->wait(held, [] { return true; }); }), cancelled);
}

TEST_P(condition_variable_test, a_cancelled_waiter_uses_up_no_notification) {
  auto first = start_waiter();
  auto second = start_waiter();
  {
    const busy_workers busy(pool(), workers());  // so that the first cannot withdraw
    first.cancel();
    changed->notify_one();
  }
  EXPECT_THROW(first.get(), cancelled);
  EXPECT_EQ(second.get(), std::cv_status::no_timeout);
}

TEST_P(condition_variable_test, may_be_destroyed_before_its_waiters_have_run) {
  auto leaving = start_waiter();
  auto notified = start_waiter();
  {
    const busy_workers busy(pool(), workers());
    leaving.cancel();
    changed->notify_all();
    changed.reset();
  }
  EXPECT_THROW(leaving.get(), cancelled);
  EXPECT_EQ(notified.get(), std::cv_status::no_timeout);
}

TEST_P(condition_variable_test, may_be_destroyed_while_a_waiter_times_out) {
  for (int round = 0; round < 300; ++round) {
    changed = std::make_unique<tine::condition_variable>();
    event locked;
    auto waiter = pool().submit([&] {
      std::unique_lock held(lock);
      locked.set();
      changed->wait_for(held, round % 30 * 1us);
      return held.owns_lock();
    });
    locked.wait();
    std::unique_lock{lock}.unlock();
    changed->notify_all();
    changed.reset();
    ASSERT_TRUE(waiter.get());
  }
}

TEST_P(condition_variable_test, a_lock_that_is_not_held_throws_and_leaves_no_waiter) {
  std::unique_lock not_held(lock, std::defer_lock);
  EXPECT_THROW(changed->wait(not_held), std::system_error);
  auto waiter = start_waiter();
  changed->notify_one();
  EXPECT_EQ(waiter.get(), std::cv_status::no_timeout);
}

}  // namespace
}  // namespace tine::test
