// Sleeps and timed waits: for any duration, by any clock, and at no cost while they last.

#include <gtest/gtest.h>
#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <future>
#include <limits>
#include <ratio>
#include <thread>
#include <vector>

#include <tine/tine.hpp>

#include "support/pool_test.hpp"
#include "support/rendezvous.hpp"
#include "support/threads.hpp"
#include "suspension/helpers.hpp"

namespace tine::test {
namespace {

namespace chrono = std::chrono;
using chrono::steady_clock;
using chrono::system_clock;
using float_seconds = chrono::duration<double>;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// A clock with an epoch and a tick of its own, which is set back an hour whenever it is read.
struct receding_clock {
  using duration = chrono::milliseconds;
  using rep = duration::rep;
  using period = duration::period;
  using time_point = chrono::time_point<receding_clock>;
  [[maybe_unused]] static constexpr bool is_steady = false;

  static inline std::atomic<int> readings = 0;

  static time_point now() { return time_point(chrono::hours(-readings++)); }
};

void expect_lasts_2ms(const std::function<void()>& wait) {
  const steady_clock::time_point start = steady_clock::now();
  wait();
  EXPECT_GE(steady_clock::now() - start, chrono::milliseconds(2));
}

TINE_POOL_SUITE(sleeping_task);
TINE_PARALLEL_POOL_SUITE(sleeping_beside_a_spinner);

TEST_P(sleeping_task, sleeps_at_least_as_long_as_asked_in_any_unit) {
  from_inside_and_outside(pool(), [] {
    using this_task::sleep_for;
    expect_lasts_2ms([] { sleep_for(chrono::milliseconds(2)); });
    expect_lasts_2ms([] { sleep_for(float_seconds(0.002)); });
    expect_lasts_2ms([] { sleep_for(chrono::duration<std::uint8_t, std::ratio<1, 1500>>(3)); });
    expect_lasts_2ms([] { sleep_for(chrono::duration<std::int64_t, std::pico>(2'000'000'000)); });
    expect_lasts_2ms([] { this_task::sleep_until(steady_clock::now() + float_seconds(0.002)); });
  });
}

TEST_P(sleeping_task, is_not_delayed_by_a_clock_that_is_set_back) {
  from_inside_and_outside(pool(), [] {
    receding_clock::readings = 0;
    const receding_clock::time_point moment(chrono::milliseconds(2));
    expect_lasts_2ms([&] { this_task::sleep_until(moment); });
  });
}

TEST_P(sleeping_task, times_out_at_once_for_a_negative_duration_or_a_past_moment) {
  from_inside_and_outside(pool(), [] {
    promise<void> unset;
    const future<void> never = unset.get_future();
    const auto expect_no_time = [&](auto duration) {
      this_task::sleep_for(duration);
      EXPECT_EQ(never.wait_for(duration), std::future_status::timeout);
    };
    expect_no_time(chrono::nanoseconds(-1));
    expect_no_time(chrono::hours::min());
    expect_no_time(float_seconds(-infinity));
    expect_no_time(float_seconds(std::numeric_limits<double>::quiet_NaN()));
    EXPECT_EQ(never.wait_until(steady_clock::time_point::min()), std::future_status::timeout);
    EXPECT_EQ(never.wait_until(system_clock::time_point::min()), std::future_status::timeout);
  });
}

TEST(endless_sleep, lasts_until_it_is_cancelled) {
  pool host(1);
  const auto expect_endless = [&](const std::function<void()>& sleep) {
    future<void> sleeper = host.submit(sleep);
    // Timers fire in order, so one whose deadline had wrapped around would come before this.
    host.submit([] { this_task::sleep_for(chrono::milliseconds(1)); }).get();
    EXPECT_FALSE(sleeper.is_ready());
    sleeper.cancel();
    EXPECT_THROW(sleeper.get(), cancelled);
  };
  expect_endless([] { this_task::sleep_for(chrono::nanoseconds::max()); });
  expect_endless([] { this_task::sleep_for(chrono::hours::max()); });
  expect_endless([] { this_task::sleep_for(chrono::years(140)); });
  expect_endless([] { this_task::sleep_for(chrono::duration<std::uint64_t>::max()); });
  expect_endless([] { this_task::sleep_for(float_seconds::max()); });
  expect_endless([] { this_task::sleep_for(float_seconds(infinity)); });
  expect_endless([] { this_task::sleep_until(steady_clock::time_point::max()); });
  expect_endless([] { this_task::sleep_until(system_clock::time_point::max()); });
  expect_endless([] { this_task::sleep_until(chrono::sys_days::max()); });
}

TEST(sleepers, wake_in_the_order_of_their_deadlines) {
  pool host(1);
  future<void> distant = host.submit([] { this_task::sleep_for(chrono::hours(1)); });
  future<void> soon = host.submit([] { this_task::sleep_for(chrono::milliseconds(1)); });
  soon.get();
  EXPECT_FALSE(distant.is_ready());
  distant.cancel();
}

TEST_P(sleeping_beside_a_spinner, tasks_wake_while_another_never_gives_up_its_worker) {
  constexpr int naps = 100;
  std::atomic<int> taken = 0;
  event spinning;
  pool().post([&] {
    this_task::sleep_for(chrono::microseconds(1));
    spinning.set();
    while (taken < naps) std::this_thread::yield();
  });
  spinning.wait();
  for (int i = 0; i < naps; ++i) {
    pool().post([&, i] {
      this_task::sleep_for(chrono::microseconds(10 * i));
      ++taken;
    });
  }
  pool().wait_idle();
  EXPECT_EQ(taken, naps);
}

TEST_P(sleeping_task, wakes_no_thread_before_its_time) {
  static_cast<void>(worker_threads(pool()));  // each has named itself once it has run a task
  event started;
  future<void> sleeper = pool().submit([&] {
    started.set();
    this_task::sleep_for(chrono::hours(1));
  });
  started.wait();
  this_task::sleep_for(chrono::milliseconds(1));  // likewise the timer thread

  const std::vector<pid_t> threads = threads_named("tine-");  // the workers and the timer thread
  EXPECT_GT(threads.size(), pool().size());
  wait_until_all_asleep(threads);
  const long before = context_switches(threads);
  std::this_thread::sleep_for(chrono::milliseconds(120));  // the time under observation
  EXPECT_EQ(context_switches(threads), before);
  sleeper.cancel();
}

}  // namespace
}  // namespace tine::test
