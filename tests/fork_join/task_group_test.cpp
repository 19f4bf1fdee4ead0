// `task_group`: children, exceptions, cancellation and lifetime, wherever the group lives.

#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <latch>
#include <memory>
#include <thread>
#include <tuple>
#include <vector>

#include <tine/tine.hpp>

#include "support/over_aligned.hpp"
#include "support/pool_test.hpp"
#include "support/rendezvous.hpp"
#include "support/threads.hpp"
#include "support/tracked.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

TINE_POOL_SUITE(Groups);
TINE_PARALLEL_POOL_SUITE(ParallelGroups);

/// Where a group lives decides how its children are queued, so `test` gets one of each kind.
void with_each_kind_of_group(tine::pool& pool, const std::function<void(task_group&)>& test) {
  const auto on_the_stack = [&](const char* where) {
    SCOPED_TRACE(where);
    task_group group(pool);
    test(group);
  };
  on_the_stack("outside any pool");
  pool.run([&] { on_the_stack("on a caller's stack"); });
  pool.submit(on_the_stack, "on a worker's stack").get();
  pool.run([&] {
    SCOPED_TRACE("on the heap");
    test(*std::make_unique<task_group>());
  });
}

void add_children(task_group& group, int children, std::atomic<int>& ran) {
  for (int i = 0; i < children; ++i) group.run([&ran, capture = tracked()] { ++ran; });
}

void add_binary_tree(task_group& group, int depth, std::atomic<int>& ran) {
  group.run([&, depth] {
    ++ran;
    if (depth == 1) return;
    add_binary_tree(group, depth - 1, ran);
    add_binary_tree(group, depth - 1, ran);
  });
}

void add_chain(task_group& group, int length, std::atomic<int>& ran) {
  group.run([&, length] {
    ++ran;
    if (length > 1) add_chain(group, length - 1, ran);
  });
}

void expect_completion(task_group& group, const std::atomic<int>& ran, int children) {
  EXPECT_EQ(group.wait(), group_status::completed);
  EXPECT_EQ(ran, children);
}

TEST_P(Groups, complete_at_once_when_empty) {
  with_each_kind_of_group(
      pool(), [](task_group& group) { EXPECT_EQ(group.wait(), group_status::completed); });
}

TEST_P(Groups, run_and_destroy_every_child_before_wait_returns) {
  with_each_kind_of_group(pool(), [](task_group& group) {
    std::atomic<int> ran{0};
    add_children(group, 1'000, ran);
    expect_completion(group, ran, 1'000);
    EXPECT_EQ(tracked::live(), 0);
  });
}

TEST_P(Groups, run_their_children_in_their_own_pool) {
  tine::pool other(1);
  other.run([&] {
    task_group group(pool());
    group.run([&] { EXPECT_EQ(&tine::current_pool(), &pool()); });
    EXPECT_EQ(group.wait(), group_status::completed);
    EXPECT_EQ(&tine::current_pool(), &other);
  });
}

TEST_P(Groups, hold_a_million_children) {
  pool().run([] {
    std::vector<char> runs(1'000'000);
    task_group group;
    for (char& count : runs) group.run([&count] { ++count; });
    EXPECT_EQ(group.wait(), group_status::completed);
    EXPECT_TRUE(runs == std::vector<char>(runs.size(), 1));
  });
}

TEST_P(Groups, finish_when_every_worker_is_a_parent) {
  std::latch all_parents(workers());
  for (int i = 0; i < workers(); ++i) {
    pool().post([&] {
      all_parents.arrive_and_wait();
      std::atomic<int> ran{0};
      task_group group;
      add_children(group, 100, ran);
      expect_completion(group, ran, 100);
    });
  }
  pool().wait_idle();
}

TEST_P(Groups, wait_for_children_that_children_add) {
  with_each_kind_of_group(pool(), [](task_group& group) {
    std::atomic<int> ran{0};
    add_binary_tree(group, 10, ran);
    expect_completion(group, ran, 1'023);
  });
}

TEST_P(Groups, run_a_long_chain_of_children_in_bounded_stack) {
  with_each_kind_of_group(pool(), [](task_group& group) {
    std::atomic<int> ran{0};
    add_chain(group, 50'000, ran);
    expect_completion(group, ran, 50'000);
  });
}

TEST_P(Groups, wait_for_children_added_from_loops_and_other_groups) {
  with_each_kind_of_group(pool(), [&](task_group& group) {
    std::atomic<int> ran{0};
    const auto add_from_a_loop = [&] {
      tine::parallel_for(0, 100, [&](int) { add_children(group, 2, ran); }, tine::grain{1});
    };
    pool().run(add_from_a_loop);
    group.run(add_from_a_loop);
    group.run([&] {
      task_group inner;
      inner.run(add_from_a_loop);
    });
    expect_completion(group, ran, 600);
  });
}

TEST_P(Groups, accept_children_from_any_thread) {
  with_each_kind_of_group(pool(), [](task_group& group) {
    std::atomic<int> ran{0};
    {
      const std::jthread first([&] { add_children(group, 200, ran); });
      const std::jthread second([&] { add_children(group, 200, ran); });
      add_children(group, 200, ran);
    }
    expect_completion(group, ran, 600);
  });
}

TEST_P(Groups, may_be_awaited_by_another_thread) {
  with_each_kind_of_group(pool(), [](task_group& group) {
    std::atomic<int> ran{0};
    add_children(group, 100, ran);
    std::jthread([&] { expect_completion(group, ran, 100); }).join();
  });
}

TEST_P(Groups, may_be_awaited_by_another_thread_while_their_maker_is_inside_a_join) {
  as_caller_and_as_worker([] {
    std::atomic<int> ran{0};
    const auto make_and_hand_over = [&] {
      task_group group;
      add_children(group, 100, ran);
      std::jthread([&] { expect_completion(group, ran, 100); }).join();
    };
    EXPECT_EQ(std::get<1>(tine::join(make_and_hand_over, [] { return 7; })), 7);
  });
}

TEST(AGroup, refuses_a_wait_by_its_own_child) {
  task_group group;
  group.run([&] { EXPECT_THROW(group.wait(), std::logic_error); });
  EXPECT_EQ(group.wait(), group_status::completed);
}

TEST(AGroup, refuses_the_second_of_two_threads_that_wait) {
  tine::pool pool(1);
  task_group group(pool);
  event started;
  event refused;
  group.run([&] {
    started.set();
    refused.wait();
  });
  started.wait();
  const auto await = [&] {
    try {
      group.wait();
    } catch (const std::logic_error&) {
      refused.set();
    }
  };
  const std::jthread other(await);
  await();
  EXPECT_TRUE(refused.is_set());
}

TEST_P(Groups, may_be_awaited_in_either_branch_of_a_join) {
  with_each_kind_of_group(pool(), [&](task_group& group) {
    std::atomic<int> ran{0};
    add_children(group, 100, ran);
    pool().run([&] { tine::join([&] { expect_completion(group, ran, 100); }, [] {}); });
    add_children(group, 100, ran);
    pool().run([&] { tine::join([] {}, [&] { expect_completion(group, ran, 200); }); });
  });
}

TEST_P(Groups, may_outlive_the_task_or_branch_that_made_them) {
  std::atomic<int> ran{0};
  const auto make = [&] {
    auto group = std::make_unique<task_group>();
    add_children(*group, 100, ran);
    return group;
  };
  expect_completion(*on_worker(make), ran, 100);
  expect_completion(*pool().run(make), ran, 200);
  pool().run([&] {
    const auto [left, right] = tine::join(make, make);
    EXPECT_EQ(left->wait(), group_status::completed);
    expect_completion(*right, ran, 400);
  });
}

TEST_P(Groups, may_outlive_the_loop_and_the_thread_that_made_them) {
  std::atomic<int> ran{0};
  std::unique_ptr<task_group> group;
  const auto make = [&](int) { group = std::make_unique<task_group>(); };
  std::jthread([&] { pool().run([&] { tine::parallel_for(0, 1, make); }); }).join();
  add_children(*group, 100, ran);
  expect_completion(*group, ran, 100);
}

TEST_P(Groups, accept_move_only_mutable_large_and_over_aligned_children) {
  with_each_kind_of_group(pool(), [](task_group& group) {
    std::atomic<int> ran{0};
    for (int i = 0; i < 10; ++i) {
      group.run([&ran, one = std::make_unique<int>(0)]() mutable { ran += ++*one; });
      group.run([&ran, capture = over_aligned()] {
        capture.expect_aligned();
        ++ran;
      });
    }
    expect_completion(group, ran, 20);
  });
}

TEST_P(Groups, stay_usable_when_copying_a_child_throws) {
  struct uncopyable_at_run_time : tracked {
    uncopyable_at_run_time() = default;
    uncopyable_at_run_time(const uncopyable_at_run_time& other) : tracked(other) {
      throw test_error(1);
    }
    void operator()() const { ADD_FAILURE() << "a child ran that was never added"; }
  };
  with_each_kind_of_group(pool(), [](task_group& group) {
    std::atomic<int> ran{0};
    const uncopyable_at_run_time child;
    EXPECT_EQ(thrown_id([&] { group.run(child); }), 1);
    add_children(group, 10, ran);
    expect_completion(group, ran, 10);
  });
}

TEST_P(Groups, rethrow_one_exception_and_can_then_be_reused) {
  with_each_kind_of_group(pool(), [](task_group& group) {
    for (int i = 0; i < 100; ++i) group.run([capture = tracked()] { throw test_error(1); });
    EXPECT_EQ(thrown_id([&] { return group.wait(); }), 1);
    std::atomic<int> ran{0};
    add_children(group, 100, ran);
    expect_completion(group, ran, 100);
  });
}

TEST_P(Groups, skip_what_has_not_started_once_a_child_throws) {
  const busy_workers all(pool(), workers());
  pool().run([] {
    int started = 0;
    task_group group;
    for (int i = 0; i < 100; ++i) group.run([&] { throw test_error(++started); });
    EXPECT_EQ(thrown_id([&] { return group.wait(); }), 1);
    EXPECT_EQ(started, 1);
  });
}

TEST_P(Groups, report_their_cancellation_and_can_then_be_reused) {
  with_each_kind_of_group(pool(), [](task_group& group) {
    std::atomic<int> ran{0};
    group.cancel();
    add_children(group, 100, ran);
    EXPECT_EQ(group.wait(), group_status::cancelled);
    EXPECT_EQ(ran, 0);
    add_children(group, 100, ran);
    expect_completion(group, ran, 100);
  });
}

TEST_P(Groups, once_cancelled_stop_loops_and_inner_groups_but_not_joins) {
  with_each_kind_of_group(pool(), [](task_group& group) {
    group.run([&] {
      group.cancel();
      EXPECT_THROW(tine::parallel_for(0, 100, [](int) { ADD_FAILURE(); }), tine::cancelled);
      task_group inner;
      inner.run([] { ADD_FAILURE(); });
      EXPECT_THROW(std::ignore = inner.wait(), tine::cancelled);
      EXPECT_EQ(fib(10), 55);
    });
    EXPECT_EQ(group.wait(), group_status::cancelled);
  });
}

TEST_P(Groups, do_not_cancel_their_owner) {
  as_caller_and_as_worker([] {
    std::atomic<int> iterations{0};
    task_group group;
    group.cancel();
    tine::parallel_for(0, 100, [&](int) { ++iterations; });
    EXPECT_EQ(iterations, 100);
    EXPECT_EQ(group.wait(), group_status::cancelled);
  });
}

TEST_P(Groups, rank_a_real_exception_above_cancellation) {
  with_each_kind_of_group(pool(), [](task_group& group) {
    group.run([&] {
      group.cancel();
      tine::join([] { tine::parallel_for(0, 100, [](int) {}); }, [] { throw test_error(1); });
    });
    EXPECT_EQ(thrown_id([&] { return group.wait(); }), 1);
  });
}

TEST_P(Groups, do_not_report_completion_when_a_child_throws_cancelled) {
  with_each_kind_of_group(pool(), [](task_group& group) {
    group.run([] { throw tine::cancelled(); });
    EXPECT_THROW(std::ignore = group.wait(), tine::cancelled);
  });
}

TEST_P(Groups, wait_in_their_destructor_and_rethrow_from_it) {
  as_caller_and_as_worker([] {
    std::atomic<int> ran{0};
    {
      task_group group;
      add_children(group, 100, ran);
    }
    EXPECT_EQ(ran, 100);

    const auto leave_a_failure_unawaited = [] {
      task_group group;
      group.run([] { throw test_error(1); });
    };
    EXPECT_EQ(thrown_id(leave_a_failure_unawaited), 1);
  });
}

TEST_P(Groups, run_their_children_when_made_during_unwinding) {
  std::atomic<int> ran{0};
  const auto clean_up = [](std::atomic<int>* count) {
    task_group group;
    add_children(group, 100, *count);
  };
  const auto unwind = [&] {
    const std::unique_ptr<std::atomic<int>, decltype(clean_up)> guard(&ran, clean_up);
    throw test_error(1);
  };
  EXPECT_EQ(thrown_id([&] { pool().run(unwind); }), 1);
  EXPECT_EQ(ran, 100);
}

TEST_P(ParallelGroups, start_a_child_before_anyone_waits) {
  with_each_kind_of_group(pool(), [](task_group& group) {
    const pid_t owner = gettid();
    event started;
    group.run([&] {
      EXPECT_NE(gettid(), owner);
      started.set();
    });
    started.wait();
    EXPECT_EQ(group.wait(), group_status::completed);
  });
}

TEST_P(ParallelGroups, spread_over_every_worker) {
  with_each_kind_of_group(pool(), [](task_group& group) {
    std::latch all_running(workers());
    for (int i = 0; i < workers(); ++i) group.run([&] { all_running.arrive_and_wait(); });
    EXPECT_EQ(group.wait(), group_status::completed);
  });
}

TEST_P(ParallelGroups, may_be_filled_and_awaited_by_a_stolen_branch) {
  with_each_kind_of_group(pool(), [&](task_group& group) {
    std::atomic<int> ran{0};
    add_children(group, 100, ran);
    pool().run([&] {
      join_with_theft([] {}, [&] { add_children(group, 100, ran); });
      join_with_theft([] {}, [&] { expect_completion(group, ran, 200); });
    });
  });
}

TEST_P(ParallelGroups, may_outlive_the_stolen_branch_that_made_them) {
  as_caller_and_as_worker([] {
    std::atomic<int> ran{0};
    std::unique_ptr<task_group> group;
    join_with_theft([] {},
                    [&] {
                      group = std::make_unique<task_group>();
                      add_children(*group, 100, ran);
                    });
    expect_completion(*group, ran, 100);
  });
}

TEST_P(ParallelGroups, cancel_and_await_a_running_child_when_another_throws) {
  with_each_kind_of_group(pool(), [](task_group& group) {
    std::latch both_running(2);
    std::atomic<bool> saw_cancellation{false};
    group.run([&] {
      both_running.arrive_and_wait();
      hold_until_cancelled();
      saw_cancellation = true;
      throw test_error(2);
    });
    group.run([&] {
      both_running.arrive_and_wait();
      throw test_error(1);
    });
    EXPECT_EQ(thrown_id([&] { return group.wait(); }), 1);
    EXPECT_TRUE(saw_cancellation);
  });
}

TEST_P(ParallelGroups, pass_their_cancellation_to_the_stolen_branch_of_a_child) {
  with_each_kind_of_group(pool(), [](task_group& group) {
    group.run([&] { join_with_theft([&] { group.cancel(); }, hold_until_cancelled); });
    EXPECT_EQ(group.wait(), group_status::cancelled);
  });
}

TEST_P(ParallelGroups, cancel_and_await_their_children_when_left_by_an_exception) {
  as_caller_and_as_worker([] {
    const pid_t owner = gettid();
    event started;
    std::atomic<bool> ended{false};
    const auto leave = [&] {
      task_group group;
      group.run([&] {
        started.set();
        hold_until_cancelled();
        wait_until_asleep(owner);
        ended = true;
        throw test_error(2);
      });
      started.wait();
      throw test_error(1);
    };
    EXPECT_EQ(thrown_id(leave), 1);
    EXPECT_TRUE(ended);
  });
}

}  // namespace
}  // namespace tine::test
