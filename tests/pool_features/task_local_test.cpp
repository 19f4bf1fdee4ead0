// A task-local follows work, and nothing else.

#include "pool_features/helpers.hpp"
#include "support/pool_test.hpp"

namespace tine::test {
namespace {

TINE_POOL_SUITE(TaskLocals);

job expecting(const task_local<int>& local, int value) {
  return [&local, value] { EXPECT_EQ(local.get(), value); };
}

TEST(ATaskLocal, has_its_innermost_binding_or_else_its_fallback) {
  const task_local<int> depth(-1);
  const task_local<std::unique_ptr<int>> other;
  const int inner = depth.with(1, [&] {
    EXPECT_THROW(depth.with(2, throwing(1)), test_error);
    EXPECT_EQ(depth.get(), 1);
    return other.with(std::make_unique<int>(10), [&] { return *other.get() + depth.get(); });
  });
  EXPECT_EQ(inner, 11);
  EXPECT_EQ(depth.get(), -1);
  EXPECT_EQ(other.get(), nullptr);
}

TEST_P(TaskLocals, follow_forks_submissions_continuations_and_waits) {
  const task_local<int> trace;
  const job check = expecting(trace, 7);
  as_caller_and_as_worker([&] {
    trace.with(7, [&] {
      if (workers() > 1) join_with_theft(check, check);
      parallel_for(0, 100, [&](int) { check(); });
      task_group group;
      group.run(check);
      group.wait();
      async(check).then(check).get();
      pool().submit({.not_before = 100us}, check).get();
      blocking(check);
      check();
    });
  });
}

TEST_P(TaskLocals, stay_apart_among_tasks_that_share_a_worker) {
  const task_local<int> trace;
  for (int id = 1; id <= 100; ++id) {
    const job takes_turns = [&trace, id] {
      this_task::yield();
      EXPECT_EQ(trace.get(), id);
    };
    trace.with(id, [&] { pool().post(takes_turns); });
    pool().post(expecting(trace, 0));
  }
  pool().wait_idle();
}

TEST_P(TaskLocals, do_not_leak_into_a_task_that_get_runs_or_that_a_promise_starts) {
  const task_local<int> trace;
  on_worker(job([&] {
    future<void> child = async(expecting(trace, 0));
    promise<void> start;
    future<void> chain = start.get_future().then(expecting(trace, 0));
    trace.with(1, [&] {
      start.set_value();
      child.get();
      chain.get();
    });
  }));
}

TEST_P(TaskLocals, outlive_their_with_for_as_long_as_a_task_needs_them) {
  const task_local<std::shared_ptr<tracked>> session;
  tine::latch left(1);
  session.with(std::make_shared<tracked>(), [&] {
    pool().post(job([&] {
      left.wait();
      EXPECT_EQ(session.get().use_count(), 1);
    }));
  });
  left.count_down();
  pool().wait_idle();
}

TEST(ATaskLocal, reaches_on_error_and_on_dropped) {
  const task_local<int> trace;
  journal seen;
  const auto note = [&](const auto& /*why*/) { seen.add(trace.get()); };
  tine::pool pool({.workers = 1, .on_error = note});
  trace.with(1, [&] { pool.post(throwing(1)); });
  pool.wait_idle();
  trace.with(2, [&] { pool.post({.on_dropped = note, .not_before = 1h}, forbidden()); });
  trace.with(3, [&] { pool.shutdown(); });
  EXPECT_EQ(seen.entries(), (numbers{1, 2}));
}

}  // namespace
}  // namespace tine::test
