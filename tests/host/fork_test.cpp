// `fork()` in a process that has used tine.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>
#include <thread>
#include <vector>

#include <tine/tine.hpp>

#include "host/child.hpp"
#include "platform/sanitizers.hpp"
#include "support/rendezvous.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

class AfterFork : public testing::Test {
 protected:
  void SetUp() override {
    if (TINE_TSAN != 0) GTEST_SKIP() << "ThreadSanitizer cannot start a thread after such a fork";
  }
};

/// Needs two workers in the current pool, the timer thread and a thread for blocking calls.
void use_every_kind_of_thread() {
  join_with_theft([] {}, [] {});
  const auto task = [] {
    this_task::sleep_for(100us);
    EXPECT_NE(blocking(gettid), gettid());
    return parallel_reduce(0, 10, 0L, fib, std::plus());
  };
  EXPECT_EQ(async(task).get(), 88);
}

void start_default_pool() {
  configure_default_pool({.workers = 3, .name = "chosen"});
  use_every_kind_of_thread();
}

bool can_fence_all_threads() {
  return syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0;
}

TEST_F(AfterFork, the_default_pool_works_with_its_options_in_child_grandchild_and_parent) {
  in_child([] {
    start_default_pool();
    in_child([parent_can = can_fence_all_threads()] {
      use_every_kind_of_thread();
      EXPECT_EQ(default_pool().name(), "chosen");
      EXPECT_EQ(can_fence_all_threads(), parent_can);
      in_child(use_every_kind_of_thread);
    });
    use_every_kind_of_thread();
  });
}

TEST_F(AfterFork, the_child_can_configure_its_default_pool_and_old_references_lead_to_that) {
  in_child([] {
    start_default_pool();
    in_child([&old = default_pool()] {
      configure_default_pool({.workers = 5});
      EXPECT_EQ(old.submit(fib, 10).get(), 55);
      old.wait_idle();
      EXPECT_EQ(old.stats().workers, 5U);
      EXPECT_EQ(old.stats().submitted, 1U);
    });
  });
}

TEST_F(AfterFork, an_inherited_pool_says_why_it_cannot_work_and_ends_at_once) {
  auto inherited =
      std::make_unique<pool>(pool_options{.workers = 1, .watchdog = 1h, .name = "old"});
  const busy_workers never_ending(*inherited, 1);
  in_child([&] {
    const std::vector<std::function<void()>> uses{[&] { inherited->run([] {}); },
                                                  [&] { inherited->post([] {}); },
                                                  [&] { task_group{*inherited}.wait(); },
                                                  [&] { inherited->resize(2); },
                                                  [&] { inherited->wait_idle(); },
                                                  [&] { static_cast<void>(inherited->stats()); },
                                                  [&] { static_cast<void>(inherited->health()); },
                                                  [&] { static_cast<void>(inherited->tasks()); }};
    for (const auto& use : uses) {
      EXPECT_THAT(
          use, testing::ThrowsMessage<error>(testing::HasSubstr("\"old\" was made before fork()")));
    }
    inherited->shutdown();
    inherited->shutdown_now();
    inherited->shutdown_for(1h);
    inherited.reset();
    pool(2).run(use_every_kind_of_thread);
  });
}

TEST_F(AfterFork, the_child_of_a_task_uses_the_default_pool_and_none_of_the_parents_tasks) {
  in_child([] {
    start_default_pool();
    pool host(1);
    const auto fork_in_a_task = [&, parent = getpid()] {
      host.post([parent] { EXPECT_EQ(getpid(), parent); });
      in_child([] {
        this_task::sleep_for(1ms);
        EXPECT_EQ(&current_pool(), &default_pool());
        use_every_kind_of_thread();
      });
    };
    host.submit(fork_in_a_task).get();
    host.submit([&] { blocking(fork_in_a_task); }).get();
    join_with_theft([] {}, fork_in_a_task);
  });
}

TEST_F(AfterFork, the_child_can_return_from_run) {
  in_child([] {
    start_default_pool();
    const pid_t child = pool(2).run(fork_with_time_limit);
    use_every_kind_of_thread();
    if (child == 0) end_child();
    EXPECT_EQ(await_process(child), 0);
  });
}

TEST_F(AfterFork, the_child_does_not_wait_for_a_thread_that_was_starting_the_default_pool) {
  static event copying;
  static event forked;
  struct slow_to_copy {
    slow_to_copy() = default;
    slow_to_copy(slow_to_copy&&) = default;
    slow_to_copy(const slow_to_copy& /*other*/) {
      copying.set();
      forked.wait();
    }
    void operator()(std::size_t /*worker*/) const {}
  };
  in_child([] {
    const std::jthread starter([] { configure_default_pool({.on_worker_start = slow_to_copy()}); });
    copying.wait();
    in_child(start_default_pool);
    forked.set();
  });
}

TEST_F(AfterFork, the_child_does_not_wait_for_locks_that_busy_threads_held) {
  in_child([] {
    start_default_pool();
    const auto submit_many = [] {
      for (int i = 0; i < 300; ++i) default_pool().post([] {});
      async([] { blocking([] { this_task::sleep_for(1us); }); }).get();
    };
    const std::jthread churn([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) std::thread(submit_many).join();
    });
    for (int round = 0; round < 40; ++round) {
      in_child([&] {
        std::thread(submit_many).join();
        use_every_kind_of_thread();
      });
    }
  });
}

TEST(ForkAndExec, work_from_inside_a_task) {
  const auto run_shell = [] {
    const pid_t child = fork();
    if (child == 0) {
      execl("/bin/sh", "sh", "-c", "exit 9", nullptr);
      _exit(1);
    }
    return await_process(child);
  };
  pool host(2);
  EXPECT_EQ(host.submit(run_shell).get(), 9);
  EXPECT_EQ(host.run([&] { return join_with_theft(run_shell, run_shell); }), std::tuple(9, 9));
}

}  // namespace
}  // namespace tine::test
