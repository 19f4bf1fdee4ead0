#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <iterator>
#include <stop_token>
#include <vector>

#include <tine/tine.hpp>

#include "sequences/inputs.hpp"
#include "sequences/properties.hpp"
#include "sequences/zip_iterator.hpp"
#include "support/cancelling.hpp"
#include "support/pool_test.hpp"
#include "support/tracked.hpp"

namespace tine::test {
namespace {

TINE_POOL_SUITE(Filters);

template <class Range>
concept partitions =
    requires(Range range) { tine::parallel_stable_partition(range, std::identity()); };

static_assert(partitions<std::vector<char>> && !partitions<std::vector<bool>>);

bool is_even(int key) { return key % 2 == 0; }
int key_of(item element) { return element.key; }

void expect_standard_filters(const items& input, tine::grain limit) {
  items expected = input;
  const auto count =
      std::ranges::stable_partition(expected, is_even, key_of).begin() - expected.begin();
  const items accepted(expected.begin(), expected.begin() + count);

  items out(accepted.size());
  EXPECT_TRUE(tine::parallel_copy_if(input, out.begin(), is_even, key_of, limit) == out.end())
      << "the end of the copies";
  EXPECT_TRUE(out == accepted) << "the standard copy_if";
  EXPECT_TRUE(tine::parallel_filter(input, is_even, key_of, limit) == accepted)
      << "the same as a vector";

  auto elements = converted<unique_item>(input);
  const auto rest = tine::parallel_stable_partition(elements, is_even, key_of, limit);
  EXPECT_TRUE(rest.begin() == elements.begin() + count && rest.end() == elements.end())
      << "the second part";
  EXPECT_TRUE(converted<item>(elements) == expected) << "the standard stable_partition";
}

TEST_P(Filters, agree_with_the_standard_ones) { for_any_items(pool(), expect_standard_filters); }

TEST(FiltersOfAnyLength, agree_around_each_size_of_word_and_block) {
  for (const int size : sizes_around({1, 256, 4'096, 128 * 65})) {
    SCOPED_TRACE(size);
    expect_standard_filters(make_items(shape::random, size, 1), {});
  }
  for (const int block : sizes_around({64, 128})) {
    const items input = make_items(shape::random, 3 * block - 1, 1);
    SCOPED_TRACE(block);
    expect_standard_filters(input, tine::grain{block});
  }
}

TEST(FiltersOfAnyLength, partition_enough_to_need_huge_pages) {
  std::vector<std::array<int, 1'025>> rows(8'200);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].back() = static_cast<int>(i);
  tine::parallel_stable_partition(rows, is_even, [](const auto& row) { return row.back(); });
  for (std::size_t i = 0; i < rows.size(); ++i)
    ASSERT_EQ(rows[i].back(), i % 4'100 * 2 + i / 4'100);
}

TEST_P(Filters, partition_through_proxies) {
  items expected = make_items(shape::sawtooth, 500, 1);
  columns table(expected);
  std::ranges::stable_partition(expected, is_even, key_of);
  pool().run([&] { tine::parallel_stable_partition(table, is_even, key_of); });
  EXPECT_EQ(converted<item>(table), expected);
}

TEST_P(Filters, return_bits_and_elements_that_have_no_default) {
  std::vector<bool> bits(1'000);
  for (std::size_t i = 0; i < bits.size(); i += 4) bits[i] = true;
  EXPECT_EQ(pool().run([&] { return tine::parallel_filter(bits, std::identity()); }),
            std::vector<bool>(250, true));

  const std::vector numbers{1, 2, 3, 4};
  const auto references = converted<std::reference_wrapper<const int>>(numbers);
  EXPECT_THAT(
      converted<int>(pool().run([&] { return tine::parallel_filter(references, is_even); })),
      testing::ElementsAre(2, 4));
}

using key_test = std::function<bool(int)>;

TEST_P(Filters, ask_once_about_each_element_so_answers_may_change) {
  for (const int size : {1'000, 10'000}) {
    std::atomic<int> count = 0;
    const key_test every_other_call = [&](int /*key*/) { return is_even(count++); };
    const items input = make_items(shape::ascending, size, 1);
    const items kept =
        pool().run([&] { return tine::parallel_filter(input, every_other_call, key_of); });
    EXPECT_EQ(count, size);
    EXPECT_EQ(std::ssize(kept), size / 2);
    EXPECT_EQ(std::ranges::adjacent_find(kept, std::greater_equal(), key_of), kept.end());
  }
}

TEST_P(Filters, change_nothing_when_the_predicate_throws_or_cancels) {
  const items input = make_items(shape::ascending, 1'000, 1);
  auto elements = converted<unique_item>(input);
  const auto partition = [&](const key_test& test) {
    pool().run([&] { tine::parallel_stable_partition(elements, test, key_of); });
  };
  const key_test fails = [](int key) { return key == 999 ? throw test_error(3) : is_even(key); };
  EXPECT_EQ(thrown_id([&] { partition(fails); }), 3);
  EXPECT_THROW(in_cancelled_scope([&] { partition(is_even); }), cancelled);

  std::stop_source stop;
  const key_test cancels = [&](int key) { return key == 999 ? stop.request_stop() : is_even(key); };
  EXPECT_THROW(with_stop_token(stop.get_token(), [&] { partition(cancels); }), cancelled);
  EXPECT_EQ(converted<item>(elements), input);
}

/// Cancels a scope when it is moved out of the range.
struct canceller {
  canceller(int number, std::stop_source& source) : key(number), stop(&source) {}
  canceller(canceller&& other) noexcept : key(other.key), stop(other.stop) { stop->request_stop(); }
  canceller& operator=(canceller&&) noexcept = default;

  int key;
  std::stop_source* stop;
};

TEST_P(Filters, finish_a_partition_that_is_cancelled_once_elements_have_moved) {
  std::stop_source stop;
  std::vector<canceller> elements;
  elements.reserve(1'000);
  for (int i = 0; i < 1'000; ++i) elements.emplace_back(i, stop);
  with_stop_token(stop.get_token(), [&] {
    pool().run([&] { tine::parallel_stable_partition(elements, is_even, &canceller::key); });
  });
  EXPECT_TRUE(stop.stop_requested());
  EXPECT_TRUE(std::ranges::is_partitioned(elements, is_even, &canceller::key));
}

}  // namespace
}  // namespace tine::test
