#include <gtest/gtest.h>

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <latch>
#include <list>
#include <memory>
#include <ranges>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <vector>

#include <tine/tine.hpp>

#include "support/cancelling.hpp"
#include "support/pool_test.hpp"
#include "support/rendezvous.hpp"

namespace tine::test {
namespace {

/// Running tasks that end only when cancelled, and then count themselves in `ended`.
std::vector<future<void>> start_sleepers(pool& host, int count, std::atomic<int>& ended) {
  const auto started = std::make_shared<std::latch>(count);
  std::vector<future<void>> sleepers(static_cast<std::size_t>(count));
  for (future<void>& sleeper : sleepers) {
    sleeper = host.submit([started, &ended] {
      started->count_down();
      outlast_cancellation();
      ++ended;
      throw cancelled();
    });
  }
  started->wait();
  return sleepers;
}

TINE_POOL_SUITE(when_test);

TEST_P(when_test, all_gives_a_tuple_of_mixed_values) {
  int target = 0;
  auto [owned, nothing, reference] =
      when_all(pool().submit([] { return std::make_unique<int>(1); }), pool().submit([] {}),
               make_ready_future(std::ref(target)))
          .get();
  EXPECT_EQ(*owned, 1);
  EXPECT_EQ(nothing, std::monostate());
  EXPECT_EQ(&reference, &target);
}

TEST_P(when_test, all_keeps_the_order_of_a_range) {
  std::vector<promise<int>> sources(3);
  std::list<future<int>> inputs;
  for (promise<int>& source : sources) inputs.push_back(source.get_future());
  future<std::vector<int>> all = when_all(inputs);
  sources[2].set_value(2);
  sources[0].set_value(0);
  EXPECT_FALSE(all.is_ready());
  sources[1].set_value(1);
  EXPECT_EQ(all.get(), (std::vector{0, 1, 2}));
}

TEST(when_range_test, all_takes_a_view_and_wraps_references) {
  std::vector<int> targets(2);
  const auto refer = [](int& target) { return make_ready_future(std::ref(target)); };
  EXPECT_EQ(&when_all(targets | std::views::transform(refer)).get().at(1).get(), &targets[1]);
}

TEST(when_range_test, all_of_nothing_is_ready_and_any_of_nothing_is_an_error) {
  EXPECT_TRUE(when_all().is_ready());
  EXPECT_TRUE(when_all(std::vector<future<int>>()).get().empty());
  EXPECT_THROW(static_cast<void>(when_any(std::vector<future<int>>())), std::invalid_argument);
}

TEST_P(when_test, a_failure_in_all_cancels_the_rest_and_lets_them_end) {
  std::atomic<int> ended = 0;
  std::vector<future<void>> inputs = start_sleepers(pool(), 5, ended);
  inputs.push_back(pool().submit([] { throw test_error(1); }));
  EXPECT_EQ(thrown_id([&] { when_all(inputs).get(); }), 1);
  EXPECT_EQ(ended, 5);
}

TEST_P(when_test, a_real_exception_in_all_outranks_an_earlier_cancellation) {
  event started;
  future<void> real = pool().submit([&] {
    started.set();
    outlast_cancellation();
    throw test_error(2);
  });
  started.wait();
  future<void> early = make_exceptional_future<void>(std::make_exception_ptr(cancelled()));
  EXPECT_EQ(thrown_id([&] { when_all(std::move(early), std::move(real)).get(); }), 2);
}

TEST_P(when_test, a_cancelled_get_reaches_every_input_and_lets_them_end) {
  std::atomic<int> ended = 0;
  future<void> all = when_all(start_sleepers(pool(), 5, ended));
  EXPECT_THROW(in_cancelled_scope([&] { all.get(); }), cancelled);
  EXPECT_EQ(ended, 5);
  auto any = when_any(start_sleepers(pool(), 5, ended));
  EXPECT_THROW(in_cancelled_scope([&] { any.get(); }), cancelled);
  EXPECT_EQ(ended, 10);
}

TEST_P(when_test, any_hands_back_the_losers_unharmed) {
  promise<int> slow;
  auto any = when_any(slow.get_future(), pool().submit([] { throw test_error(3); }));
  any.wait();
  any.cancel();
  auto first = any.get();
  EXPECT_EQ(first.index, 1U);
  EXPECT_EQ(thrown_id([&] { std::get<1>(first.futures).get(); }), 3);
  slow.set_value(9);
  EXPECT_EQ(std::get<0>(first.futures).get(), 9);
}

TEST_P(when_test, any_in_a_loop_takes_each_racing_result_once) {
  for (int round = 0; round < 50; ++round) {
    std::vector<future<int>> pending(10);
    int bit = 1;
    for (future<int>& each : pending) {
      each = pool().submit([own = std::exchange(bit, bit * 2)] { return own; });
    }
    int sum = 0;
    while (!pending.empty()) {
      auto first = when_any(pending).get();
      pending = std::move(first.futures);
      ASSERT_TRUE(pending.at(first.index).is_ready());
      sum += pending[first.index].get();
      pending.erase(pending.begin() + static_cast<std::ptrdiff_t>(first.index));
    }
    EXPECT_EQ(sum, bit - 1);
  }
}

TEST_P(when_test, results_and_a_cancellation_may_race) {
  const auto start = [&] { return pool().submit([] { return tracked(); }); };
  for (int round = 0; round < 500; ++round) {
    promise<void> never_set;
    auto all = when_all(when_any(start(), start()), start(), never_set.get_future());
    all.cancel();
    EXPECT_THROW(all.get(), cancelled);
  }
}

}  // namespace
}  // namespace tine::test
