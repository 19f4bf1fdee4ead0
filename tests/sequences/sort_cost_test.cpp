// How many comparisons the sorts make.

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>

#include <tine/tine.hpp>

#include "sequences/inputs.hpp"
#include "sequences/sorting.hpp"
#include "support/seed.hpp"

namespace tine::test {
namespace {

double comparisons_per_element(sorter sort, const items& input) {
  double count = 0;
  const auto less = [&](int a, int b) {
    ++count;
    return a < b;
  };
  items result = input;
  tine::pool(1).run([&] { sort(result, key_order(&less)); });
  EXPECT_TRUE(sort.has_sorted(input, result));
  return count / static_cast<double>(input.size());
}

TEST(SortCost, grows_as_n_log_n) {
  const std::uint64_t seed = announce_seed();
  for (const sorter sort : all_sorters) {
    for (const int size : {1'000, 10'000}) {
      EXPECT_LT(comparisons_per_element(sort, make_items(shape::random, size, seed)),
                1.5 * std::log2(size))
          << sort.name() << ", size " << size;
    }
  }
}

TEST(SortCost, is_no_worse_for_patterns) {
  constexpr int size = 4'000;
  for (const sorter sort : {unstable_sorter, stable_sorter}) {
    for (const shape form : all_shapes) {
      EXPECT_LT(comparisons_per_element(sort, make_items(form, size, 1)), 1.5 * std::log2(size))
          << sort.name() << ", shape " << static_cast<int>(form);
    }
  }
}

TEST(SortCost, is_one_pass_for_sorted_reversed_and_equal_elements) {
  for (const sorter sort : {unstable_sorter, stable_sorter}) {
    for (const shape form : {shape::ascending, shape::descending, shape::all_equal}) {
      EXPECT_LE(comparisons_per_element(sort, make_items(form, 5'000, 1)), 1.0) << sort.name();
    }
  }
}

TEST(SortCost, hardly_grows_faster_than_n_for_few_distinct_keys) {
  const std::uint64_t seed = announce_seed();
  const auto cost = [seed](sorter sort, int size) {
    return comparisons_per_element(sort, make_items(shape::few_keys, size, seed));
  };
  EXPECT_LT(cost(unstable_sorter, 3'000), 6.0);
  EXPECT_LT(cost(unstable_sorter, 30'000), 6.0);
  // Distinct keys would add log2(10), which is 3.3.
  EXPECT_LT(cost(stable_sorter, 30'000) - cost(stable_sorter, 3'000), 1.5);
}

TEST(SortCost, stays_n_log_n_against_an_adversary) {
  for (const sorter sort : {unstable_sorter, stable_sorter}) {
    for (const int size : {500, 5'000}) {
      const adversary opponent = sort_against_adversary(sort, size);
      const double cost = static_cast<double>(opponent.comparisons()) / size;
      EXPECT_LT(cost, 4.5 * std::log2(size)) << sort.name() << ", size " << size;
      EXPECT_TRUE(sort.is_stable || cost > 2 * std::log2(size)) << "it never reached the heapsort";
      EXPECT_DOUBLE_EQ(comparisons_per_element(sort, opponent.killer_input()), cost);
    }
  }
}

}  // namespace
}  // namespace tine::test
