// Running a task again after it has thrown.

#include "pool_features/helpers.hpp"
#include "support/pool_test.hpp"

namespace tine::test {
namespace {

TINE_POOL_SUITE(Retries);

TEST_P(Retries, go_on_until_one_succeeds_with_the_arguments_intact) {
  const auto flaky = [calls = 0](std::string text) mutable {
    if (++calls < 3) throw test_error(calls);
    return text;
  };
  const std::string text(100, 'x');
  EXPECT_EQ(pool().submit({.retry = {.attempts = 5}}, flaky, text).get(), text);
  const pool_stats seen = pool().stats();
  EXPECT_EQ(seen.retries, 2U);
  EXPECT_EQ(seen.submitted, 1U);
  EXPECT_EQ(seen.failed, 0U);
}

TEST_P(Retries, pause_longer_each_time_and_end_with_the_last_exception) {
  std::vector<steady_clock::time_point> starts;
  future<void> result =
      pool().submit({.retry = {.attempts = 3, .backoff = 2ms, .multiplier = 4}}, job([&] {
                      starts.push_back(steady_clock::now());
                      throw test_error(static_cast<int>(starts.size()));
                    }));
  ASSERT_EQ(thrown_id([&] { result.get(); }), 3);
  EXPECT_GE(starts[1] - starts[0], 2ms);
  EXPECT_GE(starts[2] - starts[1], 8ms);
}

TEST_P(Retries, pause_no_longer_than_max_backoff) {
  future<void> result = pool().submit(
      {.retry = {.attempts = 5, .backoff = 1us, .multiplier = 1e300, .max_backoff = 1ms}},
      throwing(1));
  EXPECT_EQ(outcome_of(result), task_outcome::failed);
  EXPECT_EQ(pool().stats().retries, 4U);
}

TEST_P(Retries, stop_at_an_exception_that_is_not_worth_another) {
  int calls = 0;
  const auto is_transient = [](const std::exception_ptr& thrown) { return id_of(thrown) < 2; };
  future<void> result = pool().submit({.retry = {.attempts = 9, .retry_if = is_transient}},
                                      job([&] { throw test_error(++calls); }));
  EXPECT_EQ(thrown_id([&] { result.get(); }), 2);
}

TEST_P(Retries, hold_no_worker_while_they_pause_and_can_be_cancelled) {
  future<void> result = pool().submit({.retry = {.attempts = 2, .backoff = 1h}}, throwing(1));
  wait_until_suspended(pool(), 1);
  {
    const busy_workers all_are_free(pool(), workers());
  }
  result.cancel();
  EXPECT_EQ(outcome_of(result), task_outcome::cancelled);
  EXPECT_EQ(pool().stats().retries, 0U);
}

TEST_P(Retries, share_one_deadline) {
  future<void> result =
      pool().submit({.deadline = 5ms, .retry = {.attempts = 2, .backoff = 1h}}, throwing(1));
  // It has failed if the deadline passed during the attempt itself.
  EXPECT_THAT(outcome_of(result), testing::AnyOf(task_outcome::timed_out, task_outcome::failed));
  EXPECT_EQ(pool().stats().retries, 0U);
}

}  // namespace
}  // namespace tine::test
