#include <gtest/gtest.h>

#include <chrono>
#include <memory>
#include <thread>

#include <tine/tine.hpp>

#include "support/cancelling.hpp"
#include "support/pool_test.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

TEST(timeout_test, passes_back_values_and_references) {
  int target = 0;
  EXPECT_EQ(*with_timeout(1h, [] { return std::make_unique<int>(1); }), 1);
  EXPECT_EQ(&with_timeout(1h, [&]() -> int& { return target; }), &target);
  EXPECT_EQ(&shield([&]() -> int& { return target; }), &target);
}

TEST(timeout_test, a_late_result_stands_and_leaves_the_caller_clear) {
  const auto late = [] {
    while (!this_task::stop_requested()) std::this_thread::yield();
    return 2;
  };
  EXPECT_EQ(with_timeout(1h, [&] { return with_timeout(1ms, late) + this_task::stop_requested(); }),
            2);
}

TEST(timeout_test, a_real_exception_outranks_it) {
  const auto fail_late = [] {
    outlast_cancellation();
    throw test_error(3);
  };
  EXPECT_EQ(thrown_id([&] { with_timeout(1ms, fail_late); }), 3);
}

TEST(timeout_test, saturates_at_both_ends) {
  EXPECT_TRUE(with_timeout(0s, this_task::stop_requested));
  EXPECT_TRUE(with_timeout(std::chrono::hours::min(), this_task::stop_requested));
  EXPECT_NO_THROW(with_timeout(std::chrono::hours::max(), [] { this_task::sleep_for(1ms); }));
}

TEST(timeout_test, a_cancellation_from_elsewhere_stays_one) {
  EXPECT_THROW(with_timeout(1h, [] { throw cancelled(); }), cancelled);
  EXPECT_THROW(in_cancelled_scope([] { with_timeout(0s, sleep_until_cancelled); }), cancelled);
}

TEST(timeout_test, of_two_nested_only_the_one_that_expired_reports_it) {
  with_timeout(1h, [] { EXPECT_THROW(with_timeout(1ms, sleep_until_cancelled), timed_out); });
  const auto inner = [] {
    EXPECT_THROW(with_timeout(1h, sleep_until_cancelled), cancelled);
    sleep_until_cancelled();
  };
  EXPECT_THROW(with_timeout(1ms, inner), timed_out);
}

TEST(timeout_test, works_inside_a_shield) {
  const auto clean_up = [] { with_timeout(1ms, sleep_until_cancelled); };
  EXPECT_THROW(in_cancelled_scope([&] { shield(clean_up); }), timed_out);
}

TINE_POOL_SUITE(timeout_in_pool_test);

TEST_P(timeout_in_pool_test, ends_a_loop_that_never_waits) {
  const auto endless = [] {
    parallel_for(0LL, 1LL << 60, [](long long /*index*/) { std::this_thread::yield(); }, grain{1});
  };
  EXPECT_THROW(pool().run([&] { with_timeout(2ms, endless); }), timed_out);
}

TEST_P(timeout_in_pool_test, may_expire_just_as_the_call_ends) {
  pool().run([] {
    const auto race = [](int round) {
      try {
        with_timeout(50us, [&] { this_task::sleep_for(round % 100 * 1us); });
      } catch (const timed_out&) {
        EXPECT_FALSE(this_task::stop_requested());
      }
    };
    EXPECT_NO_THROW(parallel_for(0, 500, race));
  });
}

}  // namespace
}  // namespace tine::test
