// The filter and the rate limit.

#include "pool_features/helpers.hpp"

namespace tine::test {
namespace {

constexpr double one_a_day = 1.0 / 86'400;

TEST(AFilter, sees_the_name_priority_and_context_and_says_why_it_refuses) {
  const task_local<std::string> user;
  const auto filter = [&](const task_options& task) -> verdict {
    if (user.get() != "root") return verdict::deny("unknown user");
    return task.name == "backup" && task.priority == 3;
  };
  tine::pool pool({.workers = 1, .filter = filter});
  EXPECT_THAT(thrown_message<rejected>([&] { pool.post(forbidden()); }), HasSubstr("unknown user"));
  user.with("root", [&] {
    pool.submit({.name = "backup", .priority = 3}, nothing()).get();
    EXPECT_FALSE(pool.try_submit({.name = "backup"}, forbidden()));
    EXPECT_EQ(refusal_of(pool, forbidden()), rejection::filtered);
  });
  EXPECT_EQ(pool.stats().rejected, 3U);
}

TEST(AFilter, applies_to_async_but_not_to_run_forks_or_continuations) {
  tine::pool pool({.workers = 2, .filter = [](const task_options&) { return false; }});
  journal ran;
  pool.run([&] {
    EXPECT_THROW(async(forbidden()), rejected);
    task_group group;
    group.run(ran.adding(1));
    group.wait();
    promise<void> start;
    future<void> chain = start.get_future().then(ran.adding(2));
    start.set_value();
    chain.get();
  });
  EXPECT_EQ(ran.entries(), (numbers{1, 2}));
}

TEST(AFilter, that_throws_refuses_the_task_and_is_reported) {
  event_log events;
  const auto filter = [](const task_options& task) -> verdict {
    if (task.priority == 0) throw test_error(4);
    throw cancelled();
  };
  tine::pool pool({.workers = 1, .filter = filter, .on_event = events.sink()});
  EXPECT_EQ(refusal_of(pool, forbidden()), rejection::filtered);
  const tine::event said = events.await(event_kind::callback_failed);
  EXPECT_EQ(said.task, "filter");
  EXPECT_EQ(id_of(said.exception), 4);

  const job submit = [&] { pool.post({.priority = 1}, forbidden()); };
  EXPECT_THROW(submit(), rejected);
  EXPECT_THROW(in_cancelled_scope(submit), cancelled);
}

TEST(AFilter, may_call_back_into_its_pool) {
  tine::pool* self = nullptr;
  const auto filter = [&](const task_options& task) {
    if (task.name.empty()) self->submit({.name = "audit"}, nothing()).get();
    return self->stats().queued == 0;
  };
  tine::pool pool({.workers = 1, .queue_capacity = 1, .filter = filter});
  self = &pool;
  pool.submit(nothing()).get();
  EXPECT_EQ(pool.stats().completed, 2U);
}

TEST(ARateLimit, lets_a_burst_through_and_rejects_the_rest) {
  tine::pool pool({.workers = 1, .rate = {.per_second = one_a_day, .burst = 3, .max_delay = 1h}});
  for (int i = 0; i < 3; ++i) EXPECT_EQ(refusal_of(pool), std::nullopt);
  EXPECT_EQ(refusal_of(pool, forbidden()), rejection::rate_limited);
}

TEST(ARateLimit, refills_but_not_beyond_its_burst) {
  tine::pool pool({.workers = 1, .rate = {.per_second = 1000, .burst = 2}});
  std::this_thread::sleep_for(20ms);
  const auto start = steady_clock::now();
  for (int admitted = 0; admitted < 12;) admitted += pool.try_submit(nothing()) ? 1 : 0;
  EXPECT_GE(steady_clock::now() - start, 9ms);
}

TEST(ARateLimit, delays_submitters_within_max_delay) {
  const auto start = steady_clock::now();
  tine::pool pool({.workers = 1, .rate = {.per_second = 500, .max_delay = 1h}});
  for (int i = 0; i < 11; ++i) pool.post(nothing());
  EXPECT_GE(steady_clock::now() - start, 19ms);
}

TEST(ARateLimit, lets_a_delayed_submitter_go_on_cancellation_or_shutdown) {
  tine::pool pool({.workers = 1, .rate = {.per_second = one_a_day, .max_delay = 1000h}});
  pool.post(nothing());
  EXPECT_FALSE(pool.try_submit(forbidden()));
  EXPECT_THROW(with_timeout(1ms, [&] { pool.post(forbidden()); }), timed_out);

  tine::pool clients(1);
  clients.post(job([&] { EXPECT_EQ(refusal_of(pool, forbidden()), rejection::shut_down); }));
  wait_until_suspended(clients, 1);
  pool.shutdown();
}

}  // namespace
}  // namespace tine::test
