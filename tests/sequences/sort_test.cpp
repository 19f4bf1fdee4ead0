// What the sorts give.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <iterator>
#include <list>
#include <memory>
#include <stdexcept>
#include <thread>
#include <tuple>
#include <vector>

#include <tine/tine.hpp>

#include "sequences/inputs.hpp"
#include "sequences/properties.hpp"
#include "sequences/sorting.hpp"
#include "sequences/zip_iterator.hpp"
#include "support/pool_test.hpp"
#include "support/seed.hpp"

namespace tine::test {
namespace {

TINE_POOL_SUITE(Sorts);
TINE_POOL_SUITE_AT(LongSorts, 4);
TINE_PARALLEL_POOL_SUITE(SortsInParallel);

static_assert(tine::parallel_sortable<std::vector<std::unique_ptr<int>>::iterator>);
static_assert(!tine::parallel_sortable<std::vector<int>::const_iterator>);
static_assert(!tine::parallel_sortable<std::list<int>::iterator>);
static_assert(!tine::parallel_sortable<item*>, "it has no `<`");
static_assert(!tine::parallel_sortable<std::vector<bool>::iterator>);
static_assert(tine::detail::refers_to_a_bit<std::tuple<int&, std::vector<bool>::reference>>());
static_assert(!tine::detail::refers_to_a_bit<std::tuple<int&, bool&>>());

TEST_P(Sorts, agree_with_the_standard_ones) {
  for_any_items(pool(), [](const items& input, tine::grain limit) {
    items expected = input;
    std::ranges::stable_sort(expected, key_order());
    for (const sorter sort : all_sorters) {
      items result = input;
      sort(result, {}, limit);
      EXPECT_TRUE(sort.has_sorted(input, result)) << sort.name();
      EXPECT_TRUE(!sort.is_stable || result == expected) << "the order that std::stable_sort gives";
    }
  });
}

void expect_to_sort(sorter sort, shape form, int size, std::uint64_t seed, tine::grain limit = {}) {
  const items input = make_items(form, size, seed);
  items result = input;
  sort(result, {}, limit);
  EXPECT_TRUE(sort.has_sorted(input, result))
      << sort.name() << ", shape " << static_cast<int>(form) << ", size " << size;
}

TEST_P(LongSorts, handle_every_shape_at_every_small_size_and_around_each_step_of_a_small_grain) {
  const std::uint64_t seed = announce_seed();
  std::vector<int> sizes = sizes_around({64, 129, 256});
  for (int size = 0; size <= 34; ++size) sizes.push_back(size);
  pool().run([&] {
    for (const sorter sort : all_sorters) {
      for (const shape form : all_shapes) {
        for (const int size : sizes) expect_to_sort(sort, form, size, seed, tine::grain{1});
      }
    }
  });
}

TEST_P(LongSorts, handle_the_sizes_at_which_they_start_to_fork) {
  const std::uint64_t seed = announce_seed();
  const detail::sorting::serial_limits limits({}, 0);
  pool().run([&] {
    for (const int size : sizes_around({static_cast<int>(limits.sort()) + 1})) {
      for (const shape form : all_shapes) {
        expect_to_sort(unstable_sorter, form, size, seed);
        expect_to_sort(stable_sorter, form, size, seed);
      }
    }
    for (const int size : sizes_around({static_cast<int>(limits.merge())})) {
      expect_to_sort(stable_sorter, shape::few_keys, size, seed);
    }
    for (const int size : sizes_around({static_cast<int>(limits.partition()) + 1})) {
      expect_to_sort(unstable_sorter, shape::few_keys, size, seed);
    }
    // The shares of this one's first partition are shared again.
    expect_to_sort(unstable_sorter, shape::random, 128 * 128 + 200, seed, tine::grain{1});
  });
}

TEST(SortingNetworks, sort_every_sequence_of_zeros_and_ones) {
  // One that does so sorts anything. Each wire holds its bit of 64 sequences at a time.
  for (unsigned size = 2; size <= detail::sorting::longest_small_sort<int*>; ++size) {
    std::vector<std::array<unsigned, 2>> network;
    detail::sorting::for_each_comparator(
        size, [&](unsigned low, unsigned high) { network.push_back({low, high}); });
    constexpr std::array<std::uint64_t, 6> low_wires{0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc,
                                                     0xf0f0f0f0f0f0f0f0, 0xff00ff00ff00ff00,
                                                     0xffff0000ffff0000, 0xffffffff00000000};
    std::vector<std::uint64_t> wires(size);
    for (std::uint64_t first = 0; first < std::uint64_t{1} << size; first += 64) {
      for (unsigned i = 0; i < size; ++i) wires[i] = i < 6 ? low_wires.at(i) : 0 - (first >> i & 1);
      for (const auto [low, high] : network) {
        const std::uint64_t smaller = wires[low] & wires[high];
        wires[high] |= wires[low];
        wires[low] = smaller;
      }
      for (unsigned i = 1; i < size; ++i) ASSERT_EQ(wires[i - 1] & ~wires[i], 0U) << size;
    }
  }
}

TEST_P(SortsInParallel, leave_equal_elements_as_one_worker_does) {
  const items input = make_items(shape::sawtooth, 3000, 1);
  items alone = input;
  items together = input;
  tine::pool(1).run([&] { unstable_sorter(alone, {}, tine::grain{2}); });
  pool().run([&] { unstable_sorter(together, {}, tine::grain{2}); });
  EXPECT_EQ(together, alone);
}

TEST_P(SortsInParallel, share_even_the_first_partition) {
  // Beyond the check for order and the choice of a pivot, but a tenth of the way through one pass.
  constexpr int comparisons_alone = 700;
  const auto caller = std::this_thread::get_id();
  std::atomic<int> by_caller = 0;
  std::atomic<bool> is_helped = false;
  const auto less = [&](int a, int b) {
    if (std::this_thread::get_id() != caller) {
      if (!is_helped.exchange(true)) is_helped.notify_one();
    } else if (++by_caller == comparisons_alone) {
      is_helped.wait(false);
    }
    return a < b;
  };
  const items input = make_items(shape::few_keys, 7000, announce_seed());
  items result = input;
  pool().run([&] { unstable_sorter(result, key_order(&less), tine::grain{8}); });
  EXPECT_TRUE(unstable_sorter.has_sorted(input, result));
}

TEST_P(Sorts, nest_in_loops_and_run_loops_in_their_comparators) {
  const auto less = [](int a, int b) {
    bool answer = false;
    tine::parallel_for(0, 1, [&](int) { answer = a < b; });
    return answer;
  };
  const items input = make_items(shape::random, 200, announce_seed());
  pool().run([&] {
    tine::parallel_for(all_sorters, [&](sorter sort) {
      items result = input;
      sort(result, key_order(&less), tine::grain{1});
      EXPECT_TRUE(sort.has_sorted(input, result)) << sort.name();
    });
  });
}

TEST_P(Sorts, take_proxy_iterators_a_projection_and_a_comparator_that_cannot_be_copied) {
  const items input = make_items(shape::sawtooth, 600, 1);
  const auto greater = [state = std::unique_ptr<int>()](int a, int b) { return a > b; };
  const auto negated_key = [](item element) { return -element.key; };
  for (const sorter sort : {unstable_sorter, stable_sorter}) {
    columns table(input);
    pool().run([&] {
      if (sort.is_stable) {
        tine::parallel_stable_sort(table.begin(), table.end(), greater, negated_key,
                                   tine::grain{1});
      } else {
        tine::parallel_sort(table.begin(), table.end(), greater, negated_key, tine::grain{1});
      }
    });
    EXPECT_TRUE(sort.has_sorted(input, converted<item>(table))) << sort.name();
  }
}

TEST(SortArguments, default_to_ascending_order_and_the_default_pool) {
  std::array numbers{3, 1, 4, 1, 5, 9, 2, 6};
  tine::parallel_sort(numbers.begin() + 2, numbers.end());
  EXPECT_THAT(numbers, testing::ElementsAre(3, 1, 1, 2, 4, 5, 6, 9));
  tine::parallel_stable_sort(numbers);
  EXPECT_THAT(numbers, testing::ElementsAre(1, 1, 2, 3, 4, 5, 6, 9));
}

TEST(SortArguments, may_end_with_a_grain_whatever_else_is_left_out) {
  using numbers = std::array<int, 3>;
  const auto expect_sorted_by = [](auto sort) {
    numbers values{3, 1, 2};
    sort(values);
    EXPECT_THAT(values, testing::ElementsAre(1, 2, 3));
  };
  constexpr tine::grain one{1};
  expect_sorted_by([&](numbers& v) { tine::parallel_sort(v, one); });
  expect_sorted_by([&](numbers& v) { tine::parallel_sort(v, {}, one); });
  expect_sorted_by([&](numbers& v) { tine::parallel_sort(v.begin(), v.end(), one); });
  expect_sorted_by([&](numbers& v) { tine::parallel_sort(v.begin(), v.end(), {}, one); });
  expect_sorted_by([&](numbers& v) { tine::parallel_stable_sort(v, one); });
  expect_sorted_by([&](numbers& v) { tine::parallel_stable_sort(v, {}, one); });
  expect_sorted_by([&](numbers& v) { tine::parallel_stable_sort(v.begin(), v.end(), one); });
  expect_sorted_by([&](numbers& v) { tine::parallel_stable_sort(v.begin(), v.end(), {}, one); });
}

TEST(SortArguments, may_hold_the_largest_grain_but_not_reversed_iterators) {
  for (const sorter sort : all_sorters)
    expect_to_sort(sort, shape::random, 100, 1, tine::grain{UINT64_MAX});
  std::array numbers{2, 1};
  EXPECT_THROW(tine::parallel_sort(numbers.end(), numbers.begin()), std::invalid_argument);
  EXPECT_THROW(tine::parallel_stable_sort(numbers.end(), numbers.begin()), std::invalid_argument);
}

}  // namespace
}  // namespace tine::test
