#include <gtest/gtest.h>

#include <array>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

#include <tine/tine.hpp>

#include "support/cancelling.hpp"
#include "support/pool_test.hpp"
#include "support/settling.hpp"

namespace tine::test {
namespace {

TINE_POOL_SUITE(barrier_test);

TEST_P(barrier_test, each_phase_completes_once_while_parties_drop_out) {
  std::array<int, 6> present{};
  std::vector<int> counts;
  barrier sync(std::ssize(present), [&]() noexcept {
    this_task::yield();
    counts.push_back(std::reduce(present.begin(), present.end()));
    present.fill(0);
  });
  for (std::size_t party = 0; party < present.size(); ++party) {
    pool().post([&, party] {
      for (std::size_t phase = 0; phase < party; ++phase) {
        present[party] = 1;
        party % 2 == 0 ? sync.arrive_and_wait() : sync.wait(sync.arrive());
        EXPECT_EQ(counts.size(), phase + 1);
      }
      sync.arrive_and_drop();
    });
  }
  pool().wait_idle();
  EXPECT_EQ(counts, (std::vector{5, 4, 3, 2, 1, 0}));
}

TEST_P(barrier_test, may_be_destroyed_by_whoever_passes_it) {
  for (int round = 0; round < 300; ++round) {
    auto sync = std::make_unique<barrier<>>(2);
    auto other = pool().submit([&same = *sync] { same.arrive_and_wait(); });
    if (round % 2 == 0) this_task::yield();
    sync->arrive_and_wait();
    sync.reset();
    ASSERT_NO_THROW(other.get());
  }
}

TEST_P(barrier_test, a_cancelled_party_still_arrives_and_the_completion_is_shielded) {
  const settler tasks(pool());
  int clear_completions = 0;
  barrier sync(2, [&]() noexcept { clear_completions += this_task::stop_requested() ? 0 : 1; });
  auto waiter = tasks.start([&] { sync.arrive_and_wait(); });
  waiter.cancel();
  EXPECT_THROW(waiter.get(), cancelled);
  EXPECT_THROW(in_cancelled_scope([&] { sync.arrive_and_wait(); }), cancelled);
  EXPECT_THROW(in_cancelled_scope([&] { sync.wait(sync.arrive(2)); }), cancelled);
  EXPECT_EQ(clear_completions, 2);
}

TEST(barrier_misuse, bad_counts_throw_and_change_nothing) {
  EXPECT_THROW(barrier(-1), std::invalid_argument);
  barrier sync(1);
  EXPECT_THROW(static_cast<void>(sync.arrive(2)), std::invalid_argument);
  EXPECT_THROW(static_cast<void>(sync.arrive(0)), std::invalid_argument);
  sync.arrive_and_wait();
  sync.arrive_and_drop();
  EXPECT_THROW(sync.arrive_and_wait(), std::invalid_argument);
}

}  // namespace
}  // namespace tine::test
