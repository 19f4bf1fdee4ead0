// The two ends of a program: before `main`, after it, and `exit` from the middle of a task.

#include <gtest/gtest.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>

#include <tine/tine.hpp>

#include "host/child.hpp"
#include "support/rendezvous.hpp"
#include "support/workloads.hpp"

// NOLINTBEGIN(concurrency-mt-unsafe): `exit` with other threads running is the subject

namespace tine::test {
namespace {

constexpr int chosen_status = 42;
constexpr const char* outside_main_switch = "TINE_TEST_OUTSIDE_MAIN";

/// Uses loops, futures, timers and blocking calls as it starts and as it ends.
class static_user {
 public:
  explicit static_user(bool is_on) noexcept : is_on_(is_on) { use("before"); }
  static_user(const static_user&) = delete;
  static_user& operator=(const static_user&) = delete;
  ~static_user() { use("after"); }

 private:
  void use(const char* when) const noexcept {
    if (!is_on_) return;
    const auto term = [](int n) {
      this_task::sleep_for(std::chrono::microseconds(1));
      return blocking([n] { return async(fib, n).get(); });
    };
    std::fprintf(stderr, "%s: %ld;", when, parallel_reduce(0, 10, 0L, term, std::plus()));
  }

  bool is_on_;
};

const static_user outside_main(std::getenv(outside_main_switch) != nullptr);

void exit_now() { std::exit(chosen_status); }

TEST(OutsideMain, static_constructors_and_destructors_use_the_default_pool) {
  setenv(outside_main_switch, "1", 1);  // for the new program that a death test starts
  EXPECT_EXIT(exit_now(), testing::ExitedWithCode(chosen_status), "before: 88;.*after: 88;");
  EXPECT_EXIT(async(exit_now).wait_for(std::chrono::hours(1)),
              testing::ExitedWithCode(chosen_status), "before: 88;.*after: 88;");
  unsetenv(outside_main_switch);
}

TEST(Exit, does_not_wait_for_the_default_pools_tasks) {
  in_child(
      [] {
        const busy_workers stuck(default_pool(), 1);
        exit_now();
      },
      chosen_status);
}

TEST(Exit, from_outside_every_task_lets_a_static_pool_finish_its_work) {
  in_child(
      [] {
        static pool lasting(1);
        lasting.post([] {
          this_task::sleep_for(std::chrono::milliseconds(20));
          _exit(chosen_status);
        });
        std::exit(0);
      },
      chosen_status);
}

TEST(Exit, ends_the_process_from_a_stolen_branch_of_a_static_pool) {
  in_child(
      [] {
        static pool lasting(2);
        lasting.run([] { join_with_theft([] {}, exit_now); });
      },
      chosen_status);
}

TEST(Exit, ends_the_process_from_a_blocking_call_that_a_static_pool_waits_for) {
  in_child(
      [] {
        static pool lasting(1);
        lasting.submit([] { blocking(exit_now); }).get();
      },
      chosen_status);
}

TEST(Exit, ends_the_process_from_a_fiber_of_another_pool_that_a_static_pool_waits_for) {
  in_child(
      [] {
        static const auto lasting = std::make_unique<pool>(1);
        pool other(1);
        other.post([] { this_task::sleep_for(std::chrono::hours(1)); });  // keeps the first stack
        lasting->submit([&] { other.submit(exit_now).get(); }).get();
      },
      chosen_status);
}

}  // namespace
}  // namespace tine::test

// NOLINTEND(concurrency-mt-unsafe)
