// What a task finds unchanged after a wait, however many others have used its thread meanwhile.

#include <gtest/gtest.h>
#include <unistd.h>

#include <cerrno>
#include <cfenv>
#include <chrono>
#include <exception>
#include <functional>

#include <tine/tine.hpp>

#include "support/cleanup_guard.hpp"
#include "support/pool_test.hpp"
#include "support/tracked.hpp"
#include "suspension/helpers.hpp"

namespace tine::test {
namespace {

/// Waits in each way that there is, calling `check` after each.
void wait_in_every_way(const std::function<void()>& check) {
  this_task::yield();
  check();
  this_task::sleep_for(std::chrono::microseconds(50));
  check();

  const auto meddle = [] {
    errno = EDOM;
    std::fesetround(FE_TOWARDZERO);
    EXPECT_EQ(std::uncaught_exceptions(), 0);
    EXPECT_FALSE(std::current_exception());
    this_task::yield();
  };
  async(meddle).get();  // a worker usually runs it on the caller's own stack
  check();
  async(meddle).wait_for(std::chrono::hours(1));  // never does
  check();
}

/// Runs `body(id)` so many times at once that they must share threads: as tasks, and then as
/// iterations that are stolen from a worker and from this thread.
void crowd(pool& host, const std::function<void(int)>& body) {
  const int count = 8 + 2 * static_cast<int>(host.size());
  for (int id = 0; id < count; ++id) host.post(body, id);
  host.wait_idle();
  from_inside_and_outside(host, [&] { parallel_for(0, count, body, grain{1}); });
}

TINE_POOL_SUITE(resumed_task);

TEST_P(resumed_task, is_on_the_thread_where_it_started) {
  crowd(pool(), [](int) {
    // Not `this_thread::get_id`, which the compiler may assume to be constant.
    wait_in_every_way([started_on = gettid()] { EXPECT_EQ(gettid(), started_on); });
  });
}

TEST_P(resumed_task, has_its_own_errno) {
  crowd(pool(), [](int id) {
    errno = 1000 + id;
    wait_in_every_way([id] { EXPECT_EQ(errno, 1000 + id); });
  });
}

TEST_P(resumed_task, has_its_own_rounding_mode) {
  crowd(pool(), [](int id) {
    // `fegetround` may read a different register from the one that the arithmetic obeys.
    const auto third = [] {
      const volatile double one = 1;
      const volatile double result = one / 3;
      return result;
    };
    EXPECT_EQ(std::fegetround(), FE_TONEAREST) << "it started in a suspended task's mode";
    const int mode = id % 2 == 0 ? FE_UPWARD : FE_DOWNWARD;
    std::fesetround(mode);
    wait_in_every_way([&, rounded = third()] {
      EXPECT_EQ(std::fegetround(), mode);
      EXPECT_EQ(third(), rounded);
    });
    std::fesetround(FE_TONEAREST);
  });
}

TEST_P(resumed_task, rethrows_its_own_exceptions_from_nested_catch_blocks) {
  const auto expect_handling = [](int id) { EXPECT_EQ(thrown_id([] { throw; }), id); };
  crowd(pool(), [&](int id) {
    EXPECT_FALSE(std::current_exception()) << "it started with a suspended task's exception";
    try {
      throw test_error(id);
    } catch (const test_error&) {
      try {
        throw test_error(id + 1000);
      } catch (const test_error&) {
        wait_in_every_way([&] { expect_handling(id + 1000); });
      }
      wait_in_every_way([&] { expect_handling(id); });
    }
    EXPECT_FALSE(std::current_exception());
  });
}

/// Waits in a destructor, while `depth` exceptions are unwinding the stack at once.
void wait_while_unwinding(int depth, int id) {
  if (depth == 0) {
    wait_in_every_way([expected = std::uncaught_exceptions()] {
      EXPECT_EQ(std::uncaught_exceptions(), expected);
    });
    return;
  }
  const auto unwind = [&] {
    const cleanup_guard cleanup([&] { wait_while_unwinding(depth - 1, id + 1000); });
    throw test_error(id);
  };
  EXPECT_EQ(thrown_id(unwind), id);
}

TEST_P(resumed_task, goes_on_unwinding_with_its_own_exceptions) {
  crowd(pool(), [](int id) {
    EXPECT_EQ(std::uncaught_exceptions(), 0) << "it started with a suspended task's exception";
    wait_while_unwinding(id % 3, id);
    EXPECT_EQ(std::uncaught_exceptions(), 0);
  });
}

TEST_P(resumed_task, keeps_the_exception_of_one_branch_while_the_other_waits) {
  crowd(pool(), [](int id) {
    const auto both_throw = [id] {
      join(
          [id] {
            this_task::yield();
            throw test_error(id);
          },
          [] {
            this_task::sleep_for(std::chrono::microseconds(50));
            throw test_error(1000);
          });
    };
    EXPECT_EQ(thrown_id(both_throw), id);
  });
}

}  // namespace
}  // namespace tine::test
