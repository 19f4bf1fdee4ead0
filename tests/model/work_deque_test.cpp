#include "tine/queues/work_deque.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "model/atomics.hpp"

namespace tine::model {
namespace {

struct deque_plan {
  detail::deque_index capacity;
  std::string_view owner;  // '+' pushes the next item, and '-' pops the newest
  unsigned thieves;
  unsigned attempts;  // by each thief
};

/// Every item is taken exactly once, by a thread that sees what was written before its push.
class deque_race final : public scenario {
 public:
  explicit deque_race(deque_plan plan)
      : plan_(plan),
        deque_(plan.capacity),
        items_(static_cast<std::size_t>(std::ranges::count(plan.owner, '+'))) {}

  void run(unsigned thread) override {
    if (thread == 0) {
      own();
    } else if (thread <= plan_.thieves) {
      steal();
    }
  }

  void verify() override {
    while (!deque_.empty()) pop();
    for (const item& each : items_) require(each == stage::taken);
  }

 private:
  enum class stage { unused, pushed, taken };
  using item = plain<stage>;

  static void take(item* taken) {
    require(taken != nullptr && *taken == stage::pushed);
    *taken = stage::taken;
  }

  void own() {
    auto next = items_.begin();
    for (const char action : plan_.owner) {
      if (action == '+') {
        *next = stage::pushed;
        deque_.push(deque_.reserve(), &*next++);
      } else {
        pop();
      }
    }
  }

  void pop() {
    const detail::deque_index position = deque_.bottom() - 1;
    item* const newest = deque_.peek(position);
    if (deque_.pop(position)) take(newest);
  }

  void steal() {
    for (unsigned i = 0; i < plan_.attempts; ++i) {
      const auto seen = deque_.sight();
      if (seen && deque_.steal(*seen)) take(seen->item);
    }
  }

  deque_plan plan_;
  detail::work_deque<item*, atomics> deque_;
  std::vector<item> items_;
};

testing::AssertionResult takes_each_item_once(deque_plan plan) {
  return holds<deque_race>(30'000, plan);
}

TEST(DequeModel, TheLastItemGoesToTheOwnerOrToOneThief) {
  EXPECT_TRUE(takes_each_item_once({.capacity = 2, .owner = "+-+-", .thieves = 2, .attempts = 2}));
}

TEST(DequeModel, SeveralThievesAndTheOwnerMeetInTheMiddle) {
  EXPECT_TRUE(
      takes_each_item_once({.capacity = 4, .owner = "+++---", .thieves = 3, .attempts = 2}));
}

TEST(DequeModel, GrowingUnderThievesLosesNothing) {
  EXPECT_TRUE(
      takes_each_item_once({.capacity = 1, .owner = "+++++--", .thieves = 2, .attempts = 3}));
}

TEST(DequeModel, ASlowThiefTakesNothingFromASlotThatWasReused) {
  EXPECT_TRUE(
      takes_each_item_once({.capacity = 2, .owner = "+-++-+-+-+", .thieves = 2, .attempts = 4}));
}

}  // namespace
}  // namespace tine::model
