// `submit` and `post`: arguments, results, failures and the lifetime of captures.

#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include <tine/tine.hpp>

#include "support/over_aligned.hpp"
#include "support/pool_test.hpp"
#include "support/rendezvous.hpp"
#include "support/threads.hpp"
#include "support/tracked.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

TINE_POOL_SUITE(Submissions);

TEST_P(Submissions, give_void_move_only_reference_and_over_aligned_results) {
  int target = 0;
  pool().submit([&] { target = 1; }).get();
  EXPECT_EQ(target, 1);
  EXPECT_EQ(*pool().submit([] { return std::make_unique<int>(7); }).get(), 7);
  EXPECT_EQ(&pool().submit([&]() -> int& { return target; }).get(), &target);
  pool().submit([capture = over_aligned()] { return over_aligned(); }).get().expect_aligned();
}

TEST_P(Submissions, take_their_arguments_by_value_when_submitted) {
  event changed;
  std::string text = "before";
  int count = 0;
  const auto task = [&](const std::string& copied, std::unique_ptr<int> moved, int& referred) {
    changed.wait();
    referred = *moved;
    return copied;
  };
  tine::future<std::string> result =
      pool().submit(task, text, std::make_unique<int>(7), std::ref(count));
  text = "after";
  changed.set();
  EXPECT_EQ(result.get(), "before");
  EXPECT_EQ(count, 7);
}

TEST_P(Submissions, deliver_their_exception_to_get) {
  auto failed = pool().submit([]() -> tracked { throw test_error(1); });
  failed.wait();
  EXPECT_EQ(thrown_id([&] { return failed.get(); }), 1);
}

TEST_P(Submissions, have_a_future_that_is_valid_until_get) {
  tine::future<int> result;
  EXPECT_FALSE(result.valid());
  result = pool().submit([] { return 1; });
  result.wait();
  EXPECT_TRUE(result.valid());
  EXPECT_EQ(result.get(), 1);
  EXPECT_FALSE(result.valid());
}

TEST_P(Submissions, time_out_a_wait_until_they_end) {
  event released;
  auto result = pool().submit([&] { released.wait(); });
  EXPECT_EQ(result.wait_for(-1s), std::future_status::timeout);
  EXPECT_EQ(result.wait_for(1ms), std::future_status::timeout);
  released.set();
  EXPECT_EQ(result.wait_for(std::chrono::hours::max()), std::future_status::ready);
  EXPECT_EQ(result.wait_for(0s), std::future_status::ready);
}

TEST_P(Submissions, destroy_their_captures_and_arguments_before_the_future_is_ready) {
  // A slow deleter: a future that was ready too soon would be seen before it had finished.
  const auto count_slowly = [waiter = gettid()](std::atomic<int>* count) {
    wait_until_asleep(waiter);
    ++*count;
  };
  using guard = std::unique_ptr<std::atomic<int>, decltype(count_slowly)>;
  for (const bool fails : {false, true}) {
    std::atomic<int> destroyed{0};
    auto task = [fails, capture = guard(&destroyed, count_slowly)](const guard&) {
      if (fails) throw test_error();
    };
    const auto result = pool().submit(std::move(task), guard(&destroyed, count_slowly));
    result.wait();
    EXPECT_EQ(destroyed, 2);
  }
}

TEST_P(Submissions, run_and_leak_nothing_when_their_future_is_dropped) {
  event dropped;
  std::atomic<int> ran{0};
  for (const bool fails : {false, true}) {
    std::ignore = pool().submit([&, fails, capture = tracked()] {
      dropped.wait();
      ++ran;
      return fails ? throw test_error() : tracked();
    });
  }
  dropped.set();
  pool().wait_idle();
  EXPECT_EQ(ran, 2);
}

TEST_P(Submissions, have_a_future_that_outlives_the_pool) {
  auto result = tine::pool(workers()).submit([] { return std::string("kept"); });
  EXPECT_EQ(result.get(), "kept");
}

TEST_P(Submissions, each_run_once_when_many_threads_post) {
  std::vector<std::vector<int>> runs(4, std::vector<int>(2'000));
  {
    std::vector<std::jthread> posters;
    posters.reserve(runs.size());
    for (std::vector<int>& counts : runs) {
      posters.emplace_back([&] {
        for (int& count : counts) pool().post([&count] { ++count; });
      });
    }
  }
  pool().wait_idle();
  for (const std::vector<int>& counts : runs) EXPECT_TRUE(counts == std::vector<int>(2'000, 1));
}

TEST_P(Submissions, do_not_inherit_the_cancellation_of_their_submitter) {
  tine::future<int> count;
  task_group group(pool());
  group.run([&] {
    group.cancel();
    count = pool().submit(
        [] { return tine::parallel_reduce(0, 100, 0, [](int) { return 1; }, std::plus<>()); });
  });
  EXPECT_EQ(group.wait(), group_status::cancelled);
  EXPECT_EQ(count.get(), 100);
}

TEST_P(Submissions, send_only_the_failures_of_post_to_the_error_handler) {
  std::atomic<int> sum_of_ids{0};
  const auto on_error = [&](const std::exception_ptr& failure) {
    sum_of_ids += thrown_id([&] { std::rethrow_exception(failure); });
  };
  tine::pool handled(pool_options{.workers = workers(), .on_error = on_error});
  for (int id = 1; id <= 100; ++id) handled.post([id] { throw test_error(id); });
  handled.submit([] { throw test_error(1'000'000); }).wait();
  handled.wait_idle();
  EXPECT_EQ(sum_of_ids, 5'050);
}

TEST(SubmissionsToOneWorker, start_in_the_order_they_came) {
  tine::pool pool(1);
  int next = 0;
  for (int i = 0; i < 1'000; ++i) pool.post([&next, i] { EXPECT_EQ(next++, i); });
  pool.wait_idle();
  EXPECT_EQ(next, 1'000);
}

}  // namespace
}  // namespace tine::test
