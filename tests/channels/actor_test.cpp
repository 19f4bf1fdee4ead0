#include <gtest/gtest.h>

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include <tine/tine.hpp>

#include "support/cancelling.hpp"
#include "support/pool_test.hpp"
#include "support/settling.hpp"
#include "support/tracked.hpp"

namespace tine::test {
namespace {

constexpr auto add_one = [](int& count) { ++count; };
constexpr auto read_count = [](int& count) -> int& { return count; };

TINE_POOL_SUITE(actor_test);

TEST_P(actor_test, handles_one_message_at_a_time_even_while_a_handler_waits) {
  actor counter(0, {.host = &pool(), .mailbox_capacity = 4});
  const auto send_many = [&] {
    for (int i = 0; i < 100; ++i) {
      counter.tell([](int& count) {
        const int before = count;
        if (before % 8 == 0) this_task::yield();
        count = before + 1;
      });
    }
  };
  for (int i = 0; i < 4; ++i) pool().post(send_many);
  send_many();
  pool().wait_idle();
  EXPECT_EQ(counter.ask(read_count).get(), 500);
}

TEST_P(actor_test, a_full_mailbox_holds_up_senders_but_not_its_own_handler) {
  const settler tasks(pool());
  latch go(1);
  actor<std::string> log("", {.host = &pool(), .mailbox_capacity = 1});
  log.tell([&](std::string& /*text*/) {
    go.wait();
    log.tell([](std::string& text) { text += 'b'; });
  });
  log.tell([](std::string& text) { text += 'a'; });
  auto refused = [kept = std::make_shared<int>()](std::string& /*text*/) { return kept; };
  EXPECT_FALSE(log.try_tell(std::move(refused)));
  std::string unused;
  EXPECT_NE(refused(unused), nullptr);
  auto sender = tasks.start([&] { log.tell([](std::string& text) { text += 'c'; }); });
  EXPECT_FALSE(sender.is_ready());
  go.count_down();
  sender.get();
  EXPECT_EQ(log.ask([](std::string& text) { return text; }).get(), "abc");
}

TEST_P(actor_test, a_handler_that_throws_is_reported_and_stops_nothing) {
  int reported = 0;
  tine::pool host({.workers = workers(), .on_error = [&](const std::exception_ptr& failure) {
                     reported = thrown_id([&] { std::rethrow_exception(failure); });
                   }});
  actor counter(0, {.host = &host});
  const auto fail = [](int& count) { throw test_error(++count); };
  counter.tell(fail);
  EXPECT_EQ(thrown_id([&] { counter.ask(fail).get(); }), 2);
  EXPECT_EQ(reported, 1);
  EXPECT_EQ(counter.ask(read_count).get(), 2);
}

TEST_P(actor_test, asking_itself_is_an_error_from_a_handler_or_its_children) {
  actor counter(0, {.host = &pool()});
  const auto ask_itself = [&] { return counter.ask(read_count).get(); };
  EXPECT_THROW(counter.ask([&](int&) { return ask_itself(); }).get(), std::logic_error);
  const auto in_a_loop = [&](int&) { parallel_for(0, 8, [&](int) { ask_itself(); }); };
  EXPECT_THROW(counter.ask(in_a_loop).get(), std::logic_error);
  EXPECT_EQ(counter.ask([&](int&) { return async(ask_itself); }).get().get(), 0);
}

TEST_P(actor_test, cancelling_an_ask_skips_or_interrupts_that_message_only) {
  const settler tasks(pool());
  latch never(1);
  actor counter(0, {.host = &pool()});
  auto running = counter.ask([&](int&) { never.wait(); });
  const long live = tracked::live();
  auto queued = counter.ask([life = tracked()](int& count) { count += 10; });
  counter.tell(add_one);
  tasks.settle();
  queued.cancel();
  EXPECT_THROW(queued.get(), cancelled);
  EXPECT_EQ(tracked::live(), live);
  running.cancel();
  EXPECT_THROW(running.get(), cancelled);
  EXPECT_THROW(in_cancelled_scope([&] { counter.tell(add_one); }), cancelled);
  EXPECT_EQ(counter.ask(read_count).get(), 1);
}

TEST_P(actor_test, its_destructor_waits_for_every_message) {
  int handled = 0;
  pool().run([&] {
    actor<std::atomic<int>> immovable;
    for (int i = 0; i < 200; ++i) immovable.tell([&](std::atomic<int>& n) { handled = ++n; });
  });
  EXPECT_EQ(handled, 200);
}

TEST_P(actor_test, a_message_may_hold_the_last_reference_to_it) {
  latch go(1);
  bool handled = false;
  auto shared = std::make_shared<actor<tracked>>(tracked(), actor_options{.host = &pool()});
  shared->tell([&go, shared](tracked&) { go.wait(); });
  shared->tell([&](tracked&) { handled = true; });
  shared.reset();
  go.count_down();
  pool().wait_idle();
  EXPECT_TRUE(handled);
}

TEST(actor_hosting, one_that_is_always_busy_lets_other_tasks_run) {
  tine::pool host(1);
  bool stop = false;
  actor counter(0, {.host = &host});
  const std::function<void(int&)> again = [&](int& count) {
    if (count++ == 0) host.post([&] { stop = true; });
    if (!stop) counter.tell(again);
  };
  counter.tell(again);
  host.wait_idle();
  EXPECT_TRUE(stop);
}

TEST(actor_hosting, a_pool_that_is_gone_rejects_messages) {
  auto host = std::make_unique<tine::pool>(1);
  actor counter(0, {.host = host.get(), .mailbox_capacity = 1});
  host.reset();
  EXPECT_THROW(counter.tell(add_one), rejected);
  EXPECT_THROW(static_cast<void>(counter.ask(read_count)), rejected);
}

TEST(actor_hosting, a_mailbox_needs_room_for_one_message) {
  tine::pool host(1);
  EXPECT_THROW(actor(0, {.host = &host, .mailbox_capacity = 0}), std::invalid_argument);
}

}  // namespace
}  // namespace tine::test
