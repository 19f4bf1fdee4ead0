#include <gtest/gtest.h>

#include <memory>

#include <tine/tine.hpp>

#include "support/pool_test.hpp"
#include "support/settling.hpp"
#include "support/tracked.hpp"

namespace tine::test {
namespace {

TINE_POOL_SUITE(call_once_test);

TEST_P(call_once_test, every_caller_sees_the_one_call_that_waited) {
  tine::once_flag flag;
  int total = 0;
  const auto initialise = [&](std::unique_ptr<int> amount) {
    this_task::yield();
    total += *amount;
  };
  for (int i = 0; i < 50; ++i) {
    pool().post([&] {
      tine::call_once(flag, initialise, std::make_unique<int>(7));
      EXPECT_EQ(total, 7);
    });
  }
  pool().wait_idle();
}

TEST_P(call_once_test, the_next_caller_tries_after_an_exception) {
  const settler tasks(pool());
  tine::once_flag flag;
  EXPECT_THROW(tine::call_once(flag, [] { throw test_error(); }), test_error);
  latch fail(1);
  int calls = 0;
  auto failing = tasks.start([&] {
    tine::call_once(flag, [&] {
      fail.wait();
      throw test_error();
    });
  });
  const auto succeed = [&] { tine::call_once(flag, [&] { ++calls; }); };
  auto second = tasks.start(succeed);
  auto third = tasks.start(succeed);
  third.cancel();  // which does not cut its wait short
  EXPECT_EQ(calls, 0);
  fail.count_down();
  EXPECT_THROW(failing.get(), test_error);
  third.get();
  EXPECT_EQ(calls, 1);
  second.get();
}

}  // namespace
}  // namespace tine::test
