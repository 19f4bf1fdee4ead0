#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

#include <tine/tine.hpp>

#include "support/cancelling.hpp"
#include "support/pool_test.hpp"
#include "support/rendezvous.hpp"
#include "support/seed.hpp"
#include "support/settling.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

TINE_POOL_SUITE(semaphore_test);

TEST_P(semaphore_test, permits_go_to_open_waits_in_order_of_arrival) {
  const settler tasks(pool());
  counting_semaphore permits(0);
  const auto acquire = [&] { permits.acquire(); };
  auto leaving = tasks.start(acquire);
  auto first = tasks.start(acquire);
  auto second = tasks.start(acquire);
  {
    const busy_workers busy(pool(), workers());  // so that the cancelled one cannot withdraw
    leaving.cancel();
    permits.release();
  }
  EXPECT_THROW(leaving.get(), cancelled);
  first.get();
  EXPECT_FALSE(second.is_ready());
  permits.release(2);
  second.get();
  EXPECT_THROW(in_cancelled_scope(acquire), cancelled);
  EXPECT_TRUE(permits.try_acquire_until(std::chrono::steady_clock::now()));
  EXPECT_FALSE(permits.try_acquire_for(1ms));
}

TEST_P(semaphore_test, no_permit_is_lost_when_timeouts_releases_and_cancellations_race) {
  std::mt19937_64 random(announce_seed());
  for (int round = 0; round < 30; ++round) {
    counting_semaphore permits(0);
    std::atomic<int> taken = 0;
    std::vector<future<void>> takers;
    takers.reserve(6);
    for (int i = 0; i < 6; ++i) {
      takers.push_back(pool().submit([&, patience = random() % 100 * 1us] {
        while (true) taken += permits.try_acquire_for(patience) ? 1 : 0;
      }));
    }
    for (future<void>& taker : takers) {
      permits.release(2);
      this_task::sleep_for(random() % 50 * 1us);
      permits.release();
      taker.cancel();
    }
    for (future<void>& taker : takers) EXPECT_THROW(taker.get(), cancelled);
    while (permits.try_acquire()) ++taken;
    ASSERT_EQ(taken, 18);
  }
}

TEST_P(semaphore_test, may_be_destroyed_by_whoever_acquires_it) {
  for (int round = 0; round < 300; ++round) {
    auto done = std::make_unique<binary_semaphore>(0);
    int written = -1;
    pool().post([&written, round, &same = *done] {
      written = round;
      same.release();
    });
    done->acquire();
    done.reset();
    ASSERT_EQ(written, round);
  }
}

TEST(semaphore_misuse, bad_counts_throw_and_change_nothing) {
  EXPECT_THROW(binary_semaphore(-1), std::invalid_argument);
  EXPECT_THROW(binary_semaphore(2), std::invalid_argument);
  counting_semaphore permits(1);
  EXPECT_THROW(permits.release(-1), std::invalid_argument);
  EXPECT_THROW(permits.release(counting_semaphore<>::max()), std::invalid_argument);
  EXPECT_TRUE(permits.try_acquire());
  EXPECT_FALSE(permits.try_acquire());
}

}  // namespace
}  // namespace tine::test
