// Every source of cancellation, against every kind of work that can lie beneath it.

#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <functional>
#include <stop_token>

#include <tine/tine.hpp>

#include "support/cancelling.hpp"
#include "support/pool_test.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;
using work = std::function<void()>;

struct layer {
  const char* name;
  void (*wrap)(const work& inside);
};

future<void> call_in_coroutine(const work* inside) { co_await async(*inside); }

constexpr std::array layers{
    layer{"nothing", [](const work& inside) { inside(); }},
    layer{"join", [](const work& inside) { join(sleep_until_cancelled, inside); }},
    layer{"group",
          [](const work& inside) {
            task_group group;
            group.run(inside);
            group.wait();
          }},
    layer{"loop",
          [](const work& inside) {
            parallel_for(
                0, 2, [&](int i) { i == 1 ? inside() : sleep_until_cancelled(); }, grain{1});
          }},
    layer{"async", [](const work& inside) { async(inside).get(); }},
    layer{"submit and get", [](const work& inside) { current_pool().submit(inside).get(); }},
    layer{"then", [](const work& inside) { make_ready_future().then(inside).get(); }},
    layer{"when_all", [](const work& inside) { when_all(async(inside), async([] {})).get(); }},
    layer{"coroutine", [](const work& inside) { call_in_coroutine(&inside).get(); }},
    layer{"timeout", [](const work& inside) { with_timeout(1h, inside); }},
    layer{"token", [](const work& inside) { with_stop_token({}, inside); }},
};

/// Calls `scenario(victim, reached)` for each pair of layers. `victim` sleeps beneath the two, and
/// counts `reached` down just before; the scenario must cancel it, and wait for it to end.
void for_each_nesting(pool& host, const std::function<void(const work&, latch&)>& scenario) {
  for (const layer& outer : layers) {
    for (const layer& inner : layers) {
      SCOPED_TRACE(testing::Message() << inner.name << " inside " << outer.name);
      latch reached(1);
      bool ended = false;
      const work sleeper = [&] {
        reached.count_down();
        outlast_cancellation();
        ended = true;
        throw cancelled();
      };
      const work victim = [&] { outer.wrap([&] { inner.wrap(sleeper); }); };
      host.submit([&] { scenario(victim, reached); }).get();
      EXPECT_TRUE(ended);
    }
  }
}

TINE_POOL_SUITE(reach_test);

TEST_P(reach_test, cancelling_a_group_reaches_everything_beneath_it) {
  for_each_nesting(pool(), [](const work& victim, latch& reached) {
    task_group group;
    group.run(victim);
    reached.wait();
    group.cancel();
    EXPECT_EQ(group.wait(), group_status::cancelled);
  });
}

TEST_P(reach_test, cancelling_a_future_reaches_everything_beneath_it) {
  for_each_nesting(pool(), [](const work& victim, latch& reached) {
    future<void> task = async(victim);
    reached.wait();
    task.cancel();
    EXPECT_THROW(task.get(), cancelled);
  });
}

TEST_P(reach_test, a_stop_token_reaches_everything_beneath_it) {
  for_each_nesting(pool(), [](const work& victim, latch& reached) {
    std::stop_source source;
    future<void> stopper = async([&] {
      reached.wait();
      source.request_stop();
    });
    EXPECT_THROW(with_stop_token(source.get_token(), victim), cancelled);
    stopper.get();
  });
}

TEST_P(reach_test, a_failure_in_a_group_reaches_everything_beneath_it) {
  for_each_nesting(pool(), [](const work& victim, latch& reached) {
    task_group group;
    group.run(victim);
    group.run([&] {
      reached.wait();
      throw test_error(1);
    });
    EXPECT_EQ(thrown_id([&] { group.wait(); }), 1);
  });
}

TEST_P(reach_test, a_failure_in_a_loop_reaches_everything_beneath_it) {
  for_each_nesting(pool(), [](const work& victim, latch& reached) {
    const auto iteration = [&](int i) {
      if (i == 0) victim();
      reached.wait();
      throw test_error(2);
    };
    EXPECT_EQ(thrown_id([&] { parallel_for(0, 2, iteration, grain{1}); }), 2);
  });
}

TEST_P(reach_test, a_timeout_reaches_everything_beneath_it) {
  for (const layer& each : layers) {
    SCOPED_TRACE(each.name);
    const auto limited = [&] { with_timeout(1ms, [&] { each.wrap(sleep_until_cancelled); }); };
    EXPECT_THROW(on_worker(limited), timed_out);
  }
}

}  // namespace
}  // namespace tine::test
