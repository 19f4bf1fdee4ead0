#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include <tine/tine.hpp>

#include "support/cancelling.hpp"
#include "support/pool_test.hpp"
#include "support/settling.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

constexpr auto no_action = [](const auto& /*outcome*/) {};

TINE_POOL_SUITE(select_test);

TEST_P(select_test, carries_out_only_the_case_that_becomes_ready) {
  const settler tasks(pool());
  channel<std::string> words(0);
  channel<std::unique_ptr<int>> boxes(0);
  auto box = std::make_unique<int>(1);
  std::optional<std::string> word;
  bool sent = false;
  const auto choose = [&] {
    return tine::select(on_receive(words, [&](auto received) { word = std::move(received); }),
                        on_send(boxes, std::move(box), [&](bool done) { sent = done; }));
  };
  auto chosen = tasks.start(choose);
  words.send("hello");
  EXPECT_EQ(boxes.try_receive().status, channel_status::empty);
  EXPECT_EQ(chosen.get(), 0U);
  EXPECT_EQ(word, "hello");
  EXPECT_FALSE(sent);

  chosen = tasks.start(choose);
  EXPECT_EQ(**boxes.receive(), 1);
  EXPECT_EQ(chosen.get(), 1U);
  EXPECT_TRUE(sent);
}

TEST_P(select_test, times_out_rather_than_meet_itself) {
  on_worker([] {
    channel<int> both(0);
    EXPECT_FALSE(select_for(1ms, on_send(both, 1, no_action), on_receive(both, no_action)));
    EXPECT_FALSE(select_until(std::chrono::system_clock::now(), on_receive(both, no_action)));
    EXPECT_FALSE(try_select(on_receive(both, no_action)));
  });
}

TEST_P(select_test, a_close_or_a_cancellation_ends_it) {
  const settler tasks(pool());
  channel<int> quiet(0);
  auto closing = std::make_unique<channel<int>>(0);
  const auto choose = [&] {
    return tine::select(on_receive(quiet, no_action),
                        on_send(*closing, 1, [](bool sent) { EXPECT_FALSE(sent); }));
  };
  auto leaving = tasks.start(choose);
  auto refused = tasks.start(choose);
  leaving.cancel();
  closing->close();
  EXPECT_THROW(in_cancelled_scope(choose), cancelled);
  closing.reset();
  EXPECT_THROW(leaving.get(), cancelled);
  EXPECT_EQ(refused.get(), 1U);
}

TEST_P(select_test, two_that_name_their_channels_in_opposite_orders_meet) {
  std::array<channel<int>, 2> lines{channel<int>(0), channel<int>(0)};
  const auto play = [&](std::size_t side) {
    int received = 0;
    for (int i = 0; i < 500; ++i) {
      tine::select(on_send(lines[side], 1, no_action),
                   on_receive(lines[1 - side], [&](std::optional<int> one) { received += *one; }));
    }
    return received;
  };
  auto left = pool().submit(play, 0U);
  auto right = pool().submit(play, 1U);
  EXPECT_EQ(left.get() + right.get(), 500);
}

TEST(select_choice, ready_cases_get_equal_shares) {
  channel<int> idle(0);
  channel<int> closed(0);
  closed.close();
  std::array<int, 4> wins{};
  for (int i = 0; i < 3000; ++i) {
    ++wins.at(tine::select(on_receive(idle, no_action), on_receive(closed, no_action),
                           on_receive(closed, no_action), on_send(closed, i, no_action)));
  }
  EXPECT_EQ(wins[0], 0);
  for (const std::size_t ready : {1U, 2U, 3U}) EXPECT_NEAR(wins.at(ready), 1000, 200);
}

TEST(select_choice, a_case_can_be_left_out_but_not_all_of_them_for_ever) {
  channel<int> closed(0);
  closed.close();
  EXPECT_FALSE(try_select(on_send(closed, 1, no_action).when(false)));
  EXPECT_EQ(try_select(on_receive(closed, no_action).when(true)), 0U);
  EXPECT_FALSE(select_for(1ms, on_receive(closed, no_action).when(false)));
  EXPECT_THROW(tine::select(on_receive(closed, no_action).when(false)), std::invalid_argument);
}

}  // namespace
}  // namespace tine::test
