#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <ranges>
#include <stdexcept>
#include <utility>

#include <tine/tine.hpp>

#include "support/cancelling.hpp"
#include "support/pool_test.hpp"
#include "support/settling.hpp"
#include "support/tracked.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

static_assert(std::ranges::input_range<channel<std::unique_ptr<int>>>);

/// Its moves throw for as long as the counter that it points to is positive.
struct alignas(128) brittle {
  brittle(int number, int& failures) : id(number), failures_left(&failures) {}

  // NOLINTNEXTLINE(*-noexcept-move-*,bugprone-exception-escape): throwing is its purpose
  brittle(brittle&& other) : id(other.id), failures_left(other.failures_left) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(this) % alignof(brittle), 0U);
    if (*failures_left == 0) return;
    --*failures_left;
    throw test_error(id);
  }

  int id;
  int* failures_left;
  tracked life;
};

TINE_POOL_SUITE(channel_test);

TEST_P(channel_test, every_item_arrives_once_and_in_its_senders_order) {
  constexpr int each = 300;
  for (const std::ptrdiff_t capacity : std::array<std::ptrdiff_t, 4>{0, 1, 16, unbounded}) {
    channel<std::pair<std::size_t, int>> items(capacity);
    std::array<std::atomic<int>, 4> sums{};
    latch sent(4);
    const auto consume = [&] {
      std::array<int, 4> last{};
      for (const auto& [sender, number] : items) {
        EXPECT_LT(std::exchange(last[sender], number), number);
        sums[sender] += number;
      }
    };
    for (std::size_t sender = 0; sender < 4; ++sender) {
      pool().post(consume);
      pool().post([&, sender] {
        for (int number = 1; number <= each; ++number) items.send({sender, number});
        sent.arrive_and_wait();
        items.close();
      });
    }
    consume();
    pool().wait_idle();
    for (const int sum : sums) EXPECT_EQ(sum, each * (each + 1) / 2);
  }
}

TEST_P(channel_test, waiting_senders_are_served_in_order) {
  const settler tasks(pool());
  for (const int capacity : {0, 1}) {
    channel<int> items(capacity);
    auto first = tasks.start([&] { return items.send(1); });
    auto second = tasks.start([&] { return items.send(2); });
    auto third = tasks.start([&] { return items.send(3); });
    EXPECT_EQ(first.is_ready(), capacity == 1);
    EXPECT_EQ(items.size(), capacity);
    for (const int expected : {1, 2, 3}) EXPECT_EQ(items.try_receive().value, expected);
    EXPECT_TRUE(first.get() && second.get() && third.get());
  }
}

TEST_P(channel_test, closing_lets_items_drain_and_refuses_waiting_senders) {
  const settler tasks(pool());
  channel<std::unique_ptr<int>> items(1);
  items.send(std::make_unique<int>(1));
  auto unsent = std::make_unique<int>(2);
  auto sender = tasks.start([&] { return items.send(std::move(unsent)); });
  items.close();
  items.close();
  EXPECT_FALSE(sender.get());
  EXPECT_NE(unsent, nullptr);
  EXPECT_TRUE(items.is_closed());
  EXPECT_EQ(**items.receive(), 1);
  EXPECT_FALSE(items.receive());
}

TEST_P(channel_test, try_and_timed_forms_say_why_and_keep_the_value) {
  on_worker([] {
    const auto past = std::chrono::system_clock::now() - 1h;
    channel<std::unique_ptr<int>> items(1);
    EXPECT_EQ(items.try_receive().status, channel_status::empty);
    EXPECT_EQ(items.receive_for(1ms).status, channel_status::timed_out);
    EXPECT_EQ(items.send_until(std::make_unique<int>(1), past), channel_status::ok);
    auto unsent = std::make_unique<int>(2);
    EXPECT_EQ(items.try_send(std::move(unsent)), channel_status::full);
    EXPECT_EQ(items.send_for(std::move(unsent), 1ms), channel_status::timed_out);
    items.close();
    EXPECT_EQ(items.try_send(std::move(unsent)), channel_status::closed);
    EXPECT_EQ(items.send_for(std::move(unsent), 1h), channel_status::closed);
    EXPECT_NE(unsent, nullptr);
    EXPECT_EQ(**items.receive_until(past).value, 1);
    EXPECT_EQ(items.try_receive().status, channel_status::closed);
    EXPECT_EQ(items.receive_for(std::chrono::hours::max()).status, channel_status::closed);
  });
}

TEST_P(channel_test, a_cancelled_call_moves_nothing) {
  const settler tasks(pool());
  channel<int> items(1);
  auto receiver = tasks.start([&] { return items.receive(); });
  receiver.cancel();
  EXPECT_THROW(in_cancelled_scope([&] { items.send(1); }), cancelled);
  items.send(2);
  EXPECT_THROW(receiver.get(), cancelled);
  auto sender = tasks.start([&] { return items.send(3); });
  sender.cancel();
  EXPECT_THROW(in_cancelled_scope([&] { items.receive(); }), cancelled);
  EXPECT_EQ(items.receive(), 2);
  EXPECT_THROW(sender.get(), cancelled);
  EXPECT_EQ(items.size(), 0);
}

TEST_P(channel_test, a_move_that_throws_fails_the_call_and_leaves_the_other_side_waiting) {
  const settler tasks(pool());
  int failures = 1;
  channel<brittle> items(0);
  auto receiver = tasks.start([&] { return items.receive()->id; });
  EXPECT_THROW(items.send(brittle(1, failures)), test_error);
  items.send(brittle(2, failures));
  EXPECT_EQ(receiver.get(), 2);

  auto sender = tasks.start([&] { return items.send(brittle(3, failures)); });
  failures = 1;
  EXPECT_THROW(items.receive(), test_error);
  EXPECT_EQ(items.receive()->id, 3);
  EXPECT_TRUE(sender.get());
}

TEST_P(channel_test, a_waiting_senders_failure_to_move_is_its_own) {
  const settler tasks(pool());
  int once = 0;
  int always = 100;
  channel<brittle> items(1);
  items.send(brittle(1, once));
  auto failing = tasks.start([&] { return items.send(brittle(2, always)); });
  once = 1;
  EXPECT_THROW(items.receive(), test_error);
  EXPECT_EQ(items.receive()->id, 1);
  EXPECT_THROW(failing.get(), test_error);
  EXPECT_TRUE(items.send(brittle(3, once)));  // and is destroyed with the channel
}

TEST_P(channel_test, may_be_destroyed_by_its_last_receiver) {
  for (int round = 0; round < 300; ++round) {
    auto reply = std::make_unique<channel<int>>(round % 2);
    pool().post([round, &same = *reply] { same.send(round); });
    ASSERT_EQ(reply->receive(), round);
  }
}

TEST(channel_capacity, a_negative_one_is_refused_and_a_huge_one_allocates_nothing_up_front) {
  EXPECT_THROW(channel<int>(-1), std::invalid_argument);
  channel<int> items(unbounded - 1);
  EXPECT_EQ(items.try_send(1), channel_status::ok);
  EXPECT_EQ(items.capacity(), unbounded - 1);
}

}  // namespace
}  // namespace tine::test
