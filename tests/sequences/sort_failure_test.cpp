// Sorts that meet an exception, a cancellation, or a comparator that is no order.

#include <gtest/gtest.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <stop_token>
#include <vector>

#include <tine/tine.hpp>

#include "sequences/inputs.hpp"
#include "sequences/sorting.hpp"
#include "support/cancelling.hpp"
#include "support/pool_test.hpp"
#include "support/seed.hpp"
#include "support/tracked.hpp"

namespace tine::test {
namespace {

TINE_POOL_SUITE(FailingSorts);

/// Sorts a copy of `input` again and again, calling `interrupt` from a later comparison each time,
/// until a sort ends before that. Each interrupted sort must throw an `Error`, and lose nothing.
template <class Error>
void interrupt_at_every_stage(sorter sort, const items& input,
                              const std::function<void(std::stop_source&)>& interrupt) {
  for (int fatal = 0;; fatal += 1 + fatal / 2) {
    SCOPED_TRACE(testing::Message() << sort.name() << ", comparison " << fatal);
    std::stop_source stop;
    std::atomic<int> count = 0;
    const auto less = [&](int a, int b) {
      if (count.fetch_add(1, std::memory_order_relaxed) == fatal) interrupt(stop);
      return a < b;
    };
    items result = input;
    const auto run = [&] { sort(result, key_order(&less), tine::grain{1}); };
    const bool threw =
        !thrown_message<Error>([&] { with_stop_token(stop.get_token(), run); }).empty();
    ASSERT_EQ(threw, count > fatal);
    ASSERT_TRUE(threw ? sorter::has_same_elements(input, result) : sort.has_sorted(input, result));
    if (!threw) return;
  }
}

TEST_P(FailingSorts, rethrow_a_comparators_exception_and_keep_every_element) {
  const items input = make_items(shape::random, 300, announce_seed());
  for (const sorter sort : all_sorters) {
    const items killer = sort_against_adversary(sort, 100, tine::grain{1}).killer_input();
    for (const items& data : {input, killer}) {
      pool().run([&] {
        interrupt_at_every_stage<test_error>(sort, data,
                                             [](std::stop_source&) { throw test_error(); });
      });
    }
  }
}

TEST_P(FailingSorts, throw_when_cancelled_and_keep_every_element) {
  const items input = make_items(shape::random, 300, announce_seed());
  for (const sorter sort : all_sorters) {
    pool().run([&] {
      interrupt_at_every_stage<cancelled>(sort, input,
                                          [](std::stop_source& stop) { stop.request_stop(); });
    });
  }
}

TEST(CancelledSorts, stop_comparing_soon) {
  constexpr int size = 20'000;
  for (const sorter sort : {unstable_sorter, stable_sorter}) {
    std::stop_source stop;
    int count = 0;
    const auto less = [&](int a, int b) {
      if (++count == 2 * size) stop.request_stop();
      return a < b;
    };
    items data = make_items(shape::random, size, 1);
    const auto run = [&] { tine::pool(1).run([&] { sort(data, key_order(&less)); }); };
    EXPECT_THROW(with_stop_token(stop.get_token(), run), cancelled);
    EXPECT_LT(count, 3 * size) << sort.name();
  }
}

TEST(CancelledSorts, do_not_start) {
  const items input = make_items(shape::random, 10, 1);
  for (const sorter sort : all_sorters) {
    items result = input;
    EXPECT_THROW(in_cancelled_scope([&] { sort(result); }), cancelled);
    EXPECT_EQ(result, input);
  }
}

TEST_P(FailingSorts, end_with_every_element_whatever_the_comparator_answers) {
  constexpr int size = 300;
  const std::uint64_t seed = announce_seed();
  const items input = make_items(shape::sawtooth, size, seed);
  for (const sorter sort : all_sorters) {
    for (const std::uint64_t percent_true : {0U, 5U, 50U, 95U, 100U}) {
      std::atomic<std::uint64_t> count = 0;
      const auto less = [&](int /*a*/, int /*b*/) {
        const std::uint64_t n = count.fetch_add(1, std::memory_order_relaxed);
        if (n < 4) return n == 1 || (n == 2 && !sort.is_stable);  // neither sorted nor reversed
        const std::uint64_t mixed = (n + seed) * 0x9e3779b97f4a7c15;
        return ((mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9 >> 32) % 100 < percent_true;
      };
      items result = input;
      pool().run([&] { sort(result, key_order(&less), tine::grain{1}); });
      EXPECT_TRUE(sorter::has_same_elements(input, result)) << sort.name() << ", " << percent_true;
      EXPECT_LT(count, 50U * size) << sort.name() << ", " << percent_true;
    }
  }
}

/// Throws from one chosen copy, which stands in for its moves too.
class fragile {
 public:
  fragile(int key, std::atomic<int>& copies_left) : key_(key), copies_left_(&copies_left) {}
  fragile(const fragile& other) : key_(other.key_), copies_left_(other.copies_left_) { spend(); }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it owns nothing
  fragile& operator=(const fragile& other) {
    spend();
    key_ = other.key_;
    return *this;
  }
  ~fragile() = default;

  [[nodiscard]] int key() const { return key_; }

 private:
  void spend() {
    if (copies_left_->fetch_sub(1, std::memory_order_relaxed) == 0) throw test_error(7);
  }

  int key_;
  std::atomic<int>* copies_left_;
  tracked tracked_;
};

TEST_P(FailingSorts, rethrow_from_a_move_and_leak_nothing) {
  constexpr int size = 4'200;  // The scratch memory is filled in two parts.
  for (const int fatal : {10, size - 10, size + 10, 3 * size}) {
    std::atomic<int> copies_left = 0;
    std::vector<fragile> data;
    data.reserve(size);
    for (const item element : make_items(shape::random, size, 1))
      data.emplace_back(element.key, copies_left);
    const long live = tracked::live();
    copies_left = fatal;
    const auto run = [&] { tine::parallel_stable_sort(data, {}, &fragile::key); };
    EXPECT_EQ(pool().run([&] { return thrown_id(run); }), 7);
    EXPECT_EQ(tracked::live(), live);
  }
}

}  // namespace
}  // namespace tine::test
