// What `join` returns and throws, what it accepts, and that every fork can be stolen.

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <functional>
#include <latch>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>
#include <variant>

#include <tine/tine.hpp>

#include "support/over_aligned.hpp"
#include "support/pool_test.hpp"
#include "support/rendezvous.hpp"
#include "support/threads.hpp"
#include "support/tracked.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

TINE_POOL_SUITE(Joins);
TINE_PARALLEL_POOL_SUITE(StolenJoins);

/// Calls `innermost` under `depth` open joins, each of which has forked `sibling`.
void nest(int depth, const std::function<void()>& innermost, const std::function<void()>& sibling) {
  if (depth == 0) {
    innermost();
    return;
  }
  tine::join([&] { nest(depth - 1, innermost, sibling); }, sibling);
}

/// Can be neither copied nor moved, so it compiles only where it is called in place.
struct alignas(256) pinned_callable {
  std::atomic<int> calls{0};
  std::array<std::byte, 100'000> ballast{};

  const pinned_callable* operator()() {
    ++calls;
    return this;
  }
};

TEST_P(Joins, return_each_result_in_order_with_monostate_for_void) {
  as_caller_and_as_worker([] {
    const auto results = tine::join([] { return 1; }, [] {}, [] { return std::string("three"); },
                                    [] { return 4.5; });
    static_assert(std::is_same_v<decltype(results),
                                 const std::tuple<int, std::monostate, std::string, double>>);
    EXPECT_EQ(results, std::make_tuple(1, std::monostate{}, "three", 4.5));
  });
}

TEST_P(Joins, compute_a_recursion_that_has_no_cut_off) {
  as_caller_and_as_worker([] { EXPECT_EQ(fib(22), 17'711); });
}

TEST_P(Joins, finish_when_every_worker_is_a_parent) {
  std::latch all_parents(workers());
  std::atomic<long> total{0};
  for (int i = 0; i < workers(); ++i) {
    pool().post([&] {
      all_parents.arrive_and_wait();
      total += fib(15);
    });
  }
  pool().wait_idle();
  EXPECT_EQ(total, 610L * workers());
}

TEST_P(Joins, nest_ten_thousand_deep) {
  as_caller_and_as_worker([] {
    std::atomic<int> branches{0};
    const auto count = [&] { ++branches; };
    nest(10'000, count, count);
    EXPECT_EQ(branches, 10'001);
  });
}

TEST_P(Joins, spread_over_every_worker) {
  as_caller_and_as_worker([] {
    std::latch all_running(workers());
    fork_leaves(workers(), [&] { all_running.arrive_and_wait(); });
    EXPECT_TRUE(all_running.try_wait());
  });
}

TEST_P(Joins, accept_move_only_and_mutable_callables_and_results) {
  pool().run([] {
    const auto [a, b] =
        tine::join([p = std::make_unique<int>(1)]() mutable { return std::move(p); },
                   [p = std::make_unique<int>(2)]() mutable { return std::move(p); });
    EXPECT_EQ(*a, 1);
    EXPECT_EQ(*b, 2);
  });
}

TEST_P(Joins, return_references_as_references) {
  int left = 0;
  const int right = 0;
  const auto results = pool().run([&] {
    return tine::join([&]() -> int& { return left; }, [&]() -> const int& { return right; });
  });
  static_assert(std::is_same_v<decltype(results), const std::tuple<int&, const int&>>);
  EXPECT_EQ(&std::get<0>(results), &left);
  EXPECT_EQ(&std::get<1>(results), &right);
}

TEST_P(Joins, call_large_over_aligned_callables_in_place) {
  pinned_callable left;
  pinned_callable right;
  EXPECT_EQ(pool().run([&] { return tine::join(left, right); }), std::make_tuple(&left, &right));
  EXPECT_EQ(left.calls, 1);
  EXPECT_EQ(right.calls, 1);
}

TEST_P(Joins, run_every_branch_and_rethrow_the_leftmost_exception) {
  constexpr int branches = 3;
  for (unsigned throwers = 1; throwers < 1U << branches; ++throwers) {
    std::atomic<int> ran{0};
    const auto branch = [&](int id) {
      return [&, id] {
        ++ran;
        if (((throwers >> id) & 1U) != 0) throw test_error(id);
        return tracked();
      };
    };
    EXPECT_EQ(thrown_id([&] { pool().run([&] { tine::join(branch(0), branch(1), branch(2)); }); }),
              std::countr_zero(throwers));
    EXPECT_EQ(ran, branches);
  }
}

TEST_P(Joins, do_not_cancel_the_sibling_of_a_branch_that_throws) {
  std::atomic<int> iterations{0};
  const auto fail = [] { throw test_error(1); };
  const auto loop = [&] { tine::parallel_for(0, 100, [&](int) { ++iterations; }); };
  EXPECT_EQ(thrown_id([&] { pool().run([&] { tine::join(fail, loop); }); }), 1);
  EXPECT_EQ(iterations, 100);
}

TEST_P(StolenJoins, overlap_two_serial_branches_fifty_levels_down) {
  as_caller_and_as_worker([] {
    std::latch both_running(2);
    const auto meet = [&] { both_running.arrive_and_wait(); };
    nest(50, [&] { tine::join(meet, meet); }, [] {});
    EXPECT_TRUE(both_running.try_wait());
  });
}

TEST_P(StolenJoins, give_up_every_open_fork_while_their_owner_runs_serial_code) {
  as_caller_and_as_worker([] {
    constexpr int depth = 2'000;
    const pid_t owner = gettid();
    std::latch all_stolen(depth);
    const auto sibling = [&] {
      EXPECT_NE(gettid(), owner);
      all_stolen.count_down();
    };
    nest(depth, [&] { all_stolen.wait(); }, sibling);
  });
}

TEST_P(StolenJoins, bring_back_move_only_over_aligned_and_reference_results) {
  pool().run([] {
    int target = 0;
    EXPECT_EQ(*std::get<1>(join_with_theft([] {}, [] { return std::make_unique<int>(7); })), 7);
    EXPECT_EQ(&std::get<1>(join_with_theft([] {}, [&]() -> int& { return target; })), &target);
    join_with_theft([] { return over_aligned(); }, [] { return over_aligned(); });
  });
}

TEST_P(StolenJoins, rethrow_the_thiefs_exception_and_destroy_the_other_result) {
  as_caller_and_as_worker([] {
    EXPECT_EQ(
        thrown_id([] { join_with_theft([] { return tracked(); }, [] { throw test_error(2); }); }),
        2);
  });
}

TEST_P(StolenJoins, prefer_the_left_exception_even_if_it_comes_last) {
  as_caller_and_as_worker([] {
    event right_is_throwing;
    const auto left = [&] {
      right_is_throwing.wait();
      throw test_error(1);
    };
    const auto right = [&] {
      right_is_throwing.set();
      throw test_error(2);
    };
    EXPECT_EQ(thrown_id([&] { tine::join(left, right); }), 1);
  });
}

TEST_P(StolenJoins, hold_an_exception_until_the_stolen_branch_has_ended) {
  as_caller_and_as_worker([] {
    const pid_t joiner = gettid();
    event left_is_throwing;
    std::atomic<bool> right_ended{false};
    const auto left = [&] {
      left_is_throwing.set();
      throw test_error(1);
    };
    const auto right = [&] {
      left_is_throwing.wait();
      wait_until_asleep(joiner);
      right_ended = true;
      return tracked();
    };
    EXPECT_EQ(thrown_id([&] { join_with_theft(left, right); }), 1);
    EXPECT_TRUE(right_ended);
  });
}

}  // namespace
}  // namespace tine::test
