// Where exceptions go when no future takes them, and what a pool says.

#include <atomic>
#include <stdexcept>

#include "pool_features/helpers.hpp"

namespace tine::test {
namespace {

TEST(AFailure, becomes_an_event_if_there_is_no_future_and_no_handler) {
  event_log events;
  tine::pool pool({.workers = 1, .name = "images", .on_event = events.sink()});
  pool.submit(throwing(1));
  pool.post({.name = "thumbnail"}, throwing(2));
  pool.wait_idle();
  ASSERT_EQ(events.all(event_kind::task_failed).size(), 1U);
  const tine::event said = events.await(event_kind::task_failed);
  EXPECT_EQ(said.pool, "images");
  EXPECT_EQ(said.task, "thumbnail");
  EXPECT_EQ(said.worker, 0U);
  EXPECT_EQ(id_of(said.exception), 2);
  EXPECT_EQ(pool.stats().failed, 2U);
}

TEST(AFailure, is_one_line_on_standard_error_by_default_whatever_the_names) {
  testing::internal::CaptureStderr();
  tine::pool({.workers = 1, .name = "a\"b\\"}).post({.name = "c\nd"}, job([] {
                                                      throw std::runtime_error("e\x1b");
                                                    }));
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            R"(tine: pool "a\"b\\": task "c\x0ad" on worker 0 threw: "e\x1b")"
            "\n");
}

TEST(AFailure, still_reaches_standard_error_if_the_sink_throws) {
  testing::internal::CaptureStderr();
  tine::pool({.workers = 1, .on_event = [](const tine::event&) { throw 1; }}).post(throwing(1));
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::AllOf(HasSubstr("thrown by a test"), HasSubstr("\"on_event\" threw")));
}

TEST(Callbacks, that_throw_are_reported_and_cost_no_worker) {
  event_log events;
  const auto fail = [](const auto& /*argument*/) -> bool { throw test_error(); };
  tine::pool pool({.workers = 1,
                   .on_worker_start = fail,
                   .on_worker_stop = fail,
                   .on_error = fail,
                   .on_event = events.sink()});
  pool.post({.retry = {.attempts = 2, .retry_if = fail}}, throwing(1));
  pool.wait_idle();
  pool.submit({.on_dropped = fail, .not_before = 1h}, forbidden()).cancel();
  pool.submit(nothing()).get();
  pool.shutdown();
  std::vector<std::string> names;
  std::ranges::transform(events.all(event_kind::callback_failed), std::back_inserter(names),
                         &tine::event::task);
  EXPECT_THAT(names, testing::UnorderedElementsAre("on_worker_start", "retry_if", "on_error",
                                                   "on_dropped", "on_worker_stop"));
}

TEST(Callbacks, may_call_back_into_a_full_pool_but_not_wait_for_it) {
  std::atomic<int> ran = 0;
  const auto call_back = [&](const auto& /*argument*/) {
    tine::pool& own = current_pool();
    for (int i = 0; i < 3; ++i) own.post(job([&] { ++ran; }));
    own.resize(own.stats().workers);
    EXPECT_THROW(own.wait_idle(), std::logic_error);
    EXPECT_THROW(own.shutdown_now(), std::logic_error);
  };
  tine::pool pool({.workers = 1,
                   .queue_capacity = 1,
                   .on_worker_start = call_back,
                   .on_worker_stop = call_back,
                   .on_event = call_back});
  pool.post(throwing(1));
  pool.submit({.deadline = 1ms, .on_dropped = call_back, .not_before = 1h}, forbidden()).wait();
  pool.submit({.on_dropped = call_back, .not_before = 1h}, forbidden()).cancel();
  pool.shutdown();
  EXPECT_EQ(ran, 5 * 3);
}

}  // namespace
}  // namespace tine::test
