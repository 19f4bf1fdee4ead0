#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstdint>
#include <functional>
#include <ranges>
#include <string>
#include <vector>

#include <tine/tine.hpp>

#include "sequences/inputs.hpp"
#include "sequences/properties.hpp"
#include "support/cancelling.hpp"
#include "support/pool_test.hpp"
#include "support/rendezvous.hpp"
#include "support/tracked.hpp"

namespace tine::test {
namespace {

TINE_POOL_SUITE(Searches);
TINE_PARALLEL_POOL_SUITE(SearchesInParallel);

static_assert(
    std::same_as<decltype(tine::parallel_min_element(std::vector<int>())), std::ranges::dangling>);

using offset_test = std::function<bool(std::int64_t)>;

std::int64_t first_below(std::int64_t size, const offset_test& test, tine::grain limit = {}) {
  const auto offsets = std::views::iota(std::int64_t{0}, size);
  return *tine::parallel_find_if(offsets, test, {}, limit);
}

TEST_P(Searches, agree_with_the_standard_ones) {
  for_any_items(pool(), [](const items& in, tine::grain limit) {
    for (const int divisor : {1, 3, 100}) {
      const auto test = [divisor](int key) { return key % divisor == divisor - 1; };
      constexpr auto key = &item::key;
      EXPECT_TRUE(parallel_find_if(in, test, key, limit) == std::ranges::find_if(in, test, key));
      EXPECT_TRUE(parallel_any_of(in, test, key, limit) == std::ranges::any_of(in, test, key));
      EXPECT_TRUE(parallel_all_of(in, test, key, limit) == std::ranges::all_of(in, test, key));
      EXPECT_TRUE(parallel_none_of(in, test, key, limit) == std::ranges::none_of(in, test, key));
    }
  });
}

TEST_P(Searches, find_the_first_of_equal_extremes_as_the_standard_ones_do) {
  for_any_items(pool(), [](const items& in, tine::grain limit) {
    constexpr auto key = &item::key;
    EXPECT_TRUE(parallel_min_element(in, {}, key, limit) == std::ranges::min_element(in, {}, key));
    EXPECT_TRUE(parallel_max_element(in, {}, key, limit) == std::ranges::max_element(in, {}, key));
  });
}

TEST_P(Searches, find_extremes_of_computed_elements_with_one_comparison_fewer_than_elements) {
  for (const int size : {1, 1'000, 10'000}) {
    const auto texts =
        std::views::iota(0, size) | std::views::transform([](int i) { return std::to_string(i); });
    std::atomic<int> count = 0;
    const auto shorter = [&](const std::string& a, const std::string& b) {
      count.fetch_add(1, std::memory_order_relaxed);
      return a.size() < b.size();
    };
    EXPECT_EQ(
        pool().run([&] { return tine::parallel_max_element(texts, shorter); }) - texts.begin(),
        size / 10);
    EXPECT_EQ(count, size - 1);
  }
}

TEST(SearchesOfAnyLength, find_a_match_or_the_end_at_the_edges_of_stretches_and_blocks) {
  for (const int edge : sizes_around({1, 512, 4'096})) {
    const offset_test is_edge = [edge](std::int64_t i) { return i == edge; };
    EXPECT_EQ(first_below(edge + 5, is_edge), edge);
    EXPECT_EQ(first_below(edge + 1, is_edge, tine::grain{UINT64_MAX}), edge);
    EXPECT_EQ(first_below(edge, is_edge), edge);
  }
}

TEST_P(Searches, stop_early_in_an_endless_range_and_at_the_match_on_one_worker) {
  for (const std::int64_t match : {20'000, 200'000}) {
    std::atomic<std::int64_t> tests = 0;
    const offset_test test = [&](std::int64_t i) {
      tests.fetch_add(1, std::memory_order_relaxed);
      return i == match;
    };
    EXPECT_EQ(pool().run([&] { return first_below(INT64_MAX, test); }), match);
    EXPECT_TRUE(workers() > 1 || tests == match + 1) << tests;
  }
}

TEST_P(SearchesInParallel, send_a_second_thread_to_the_front_too) {
  event second_has_started;
  const offset_test test = [&](std::int64_t i) {
    if (i == 0) second_has_started.wait();
    if (i == 1) second_has_started.set();
    return i > 0;
  };
  EXPECT_EQ(pool().run([&] { return first_below(INT64_MAX, test, tine::grain{1}); }), 1);
}

TEST_P(SearchesInParallel, prefer_an_earlier_match_that_is_found_later) {
  event later_is_found;
  std::atomic_flag is_first_of_later;
  const offset_test test = [&](std::int64_t i) {
    if (i == 10) later_is_found.wait();
    if (i > 10 && !is_first_of_later.test_and_set()) later_is_found.set();
    return i >= 10;
  };
  EXPECT_EQ(pool().run([&] { return first_below(1'000, test, tine::grain{1}); }), 10);
}

TEST_P(Searches, rethrow_and_obey_cancellation) {
  const offset_test fail_once = [](std::int64_t i) {
    return i == 600 ? throw test_error(1) : false;
  };
  const auto find = [&] { pool().run([&] { first_below(1'000, fail_once); }); };
  EXPECT_EQ(thrown_id(find), 1);
  EXPECT_THROW(in_cancelled_scope(find), cancelled);

  const auto find_least = [&] {
    pool().run(
        [&] { return tine::parallel_min_element(std::views::iota(0, 1'000), {}, fail_once); });
  };
  EXPECT_EQ(thrown_id(find_least), 1);
  EXPECT_THROW(in_cancelled_scope(find_least), cancelled);
}

}  // namespace
}  // namespace tine::test
