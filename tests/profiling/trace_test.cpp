#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <json/json.h>

#include <algorithm>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <tine/tine.hpp>

#include "support/pool_test.hpp"
#include "support/rendezvous.hpp"
#include "support/threads.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

/// A trace, read back by a strict JSON parser.
class parsed_trace {
 public:
  explicit parsed_trace(const std::string& text) {
    Json::CharReaderBuilder reader;
    Json::CharReaderBuilder::strictMode(&reader.settings_);
    std::istringstream input(text);
    std::string problems;
    EXPECT_TRUE(Json::parseFromStream(reader, input, &root_, &problems)) << problems << text;
  }

  /// The events whose `key` is `value`.
  [[nodiscard]] std::vector<Json::Value> where(const char* key, const std::string& value) const {
    std::vector<Json::Value> found;
    for (const Json::Value& event : root_["traceEvents"]) {
      if (event[key] == value) found.push_back(event);
    }
    return found;
  }

  [[nodiscard]] std::vector<std::string> names(const char* key, const std::string& value) const {
    std::vector<std::string> found;
    for (const Json::Value& event : where(key, value)) found.push_back(event["name"].asString());
    return found;
  }

  [[nodiscard]] std::string lane_of(const Json::Value& event) const {
    for (const Json::Value& lane : where("name", "thread_name")) {
      if (lane["tid"] == event["tid"]) return lane["args"]["name"].asString();
    }
    return {};
  }

  [[nodiscard]] int overwritten() const { return root_["otherData"]["overwritten_events"].asInt(); }

  void expect_no_overlap() const {
    std::map<int, double> busy_until;
    for (const Json::Value& slice : where("ph", "X")) {
      double& until = busy_until[slice["tid"].asInt()];
      EXPECT_GE(slice["ts"].asDouble(), until - 0.0005);
      EXPECT_GE(slice["dur"].asDouble(), 0);
      until = slice["ts"].asDouble() + slice["dur"].asDouble();
    }
  }

 private:
  Json::Value root_;
};

void run_named(pool& host, std::string name) {
  host.submit({.name = std::move(name)}, [] {}).get();
  host.wait_idle();
}

TINE_POOL_SUITE(Traces);

TEST_P(Traces, have_a_lane_per_worker_and_only_what_happened_meanwhile) {
  run_named(pool(), "before");
  trace_recorder recorder(pool());
  run_named(pool(), "during");
  const parsed_trace trace(recorder.stop());
  run_named(pool(), "after");

  EXPECT_EQ(std::ssize(trace.where("name", "thread_name")), workers());
  ASSERT_THAT(trace.names("cat", "task"), ElementsAre("during"));
  EXPECT_THAT(trace.lane_of(trace.where("cat", "task").front()), testing::StartsWith("worker "));
  EXPECT_THAT(parsed_trace(trace_recorder(pool()).stop()).names("cat", "task"), IsEmpty());
}

TEST_P(Traces, start_and_stop_under_load) {
  const std::jthread load([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      future<void> task = pool().submit({.name = "a name that is on the heap"}, [] {
        join([] { this_task::yield(); }, [] { EXPECT_EQ(fib(10), 55); });
      });
      pool().run([] { EXPECT_EQ(fib(10), 55); });
      task.get();
    }
  });
  for (int round = 0; round < 20; ++round) {
    trace_recorder recorder(pool(), {.events_per_thread = 16});
    on_worker([] {});
    parsed_trace(recorder.stop()).expect_no_overlap();
  }
}

TEST(Trace, shows_a_steal_with_its_victim) {
  pool host(2);
  trace_recorder recorder(host);
  host.run([] { join_with_theft([] {}, [] {}); });
  const parsed_trace trace(recorder.stop());

  ASSERT_EQ(trace.where("cat", "steal").size(), 1U);
  const Json::Value steal = trace.where("cat", "steal").front();
  EXPECT_EQ(steal["args"]["from"], "caller 0");
  ASSERT_EQ(trace.where("cat", "fork").size(), 1U);
  EXPECT_EQ(trace.where("cat", "fork").front()["tid"], steal["tid"]);
  ASSERT_THAT(trace.where("cat", "caller"), testing::Not(IsEmpty()));
  EXPECT_EQ(trace.lane_of(trace.where("cat", "caller").front()), "caller 0");
}

TEST(Trace, splits_a_task_around_its_wait) {
  pool host(1);
  trace_recorder recorder(host);
  latch opened(1);
  host.post({.name = "waiter"}, [&] { opened.wait(); });
  host.post({.name = "opener"}, [&] { opened.count_down(); });
  host.wait_idle();
  const parsed_trace trace(recorder.stop());

  EXPECT_THAT(trace.names("cat", "task"), ElementsAre("waiter", "opener", "waiter"));
  ASSERT_THAT(trace.names("cat", "wait"), ElementsAre("wait for a latch", "wait for a latch"));
  EXPECT_EQ(trace.where("ph", "b").at(0)["id"], trace.where("ph", "e").at(0)["id"]);
  trace.expect_no_overlap();
}

TEST(Trace, shows_a_worker_that_sleeps_throughout) {
  pool host(1);
  wait_until_asleep(host.submit(gettid).get());
  EXPECT_THAT(parsed_trace(trace_recorder(host).stop()).names("ph", "X"), ElementsAre("sleep"));
}

TEST(Trace, keeps_only_the_newest_events) {
  pool host(1);
  for (std::size_t capacity = 10; capacity < 14; ++capacity) {  // so that the ring ends part-way
    trace_recorder recorder(host, {.events_per_thread = capacity});
    for (int i = 0; i < 100; ++i) run_named(host, std::to_string(i));
    const parsed_trace trace(recorder.stop());

    EXPECT_LE(trace.where("ph", "X").size(), capacity);
    const std::vector<std::string> tasks = trace.names("cat", "task");
    EXPECT_TRUE(std::ranges::is_sorted(tasks));
    EXPECT_THAT(tasks, Contains("99"));
    EXPECT_GE(trace.overwritten(), 180);
    trace.expect_no_overlap();
  }
}

TEST(Trace, keeps_names_as_text) {
  const std::string awkward = std::string("\"},{\\\n\t\xC3\xA9") + '\0';
  pool host({.workers = 1, .name = awkward});
  trace_recorder recorder(host);
  run_named(host, awkward);
  run_named(host, "not \xFF text");
  run_named(host, std::string(77, 'x') + "\xC3\xA9");
  const parsed_trace trace(recorder.stop());

  EXPECT_EQ(trace.where("name", "process_name").at(0)["args"]["name"], awkward);
  EXPECT_THAT(trace.names("cat", "task"),
              ElementsAre(awkward, "not \xEF\xBF\xBD text", std::string(77, 'x')));
}

TEST(Trace, may_outlive_its_pool) {
  auto host = std::make_unique<pool>(2);
  trace_recorder recorder(*host);
  run_named(*host, "last");
  host.reset();
  EXPECT_THAT(parsed_trace(recorder.stop()).names("cat", "task"), Contains("last"));
}

TEST(Trace, refuses_misuse) {
  pool host(1);
  EXPECT_THROW(trace_recorder(host, {.events_per_thread = 0}), std::invalid_argument);
  EXPECT_THROW(trace_recorder(host, {.events_per_thread = 1U << 25U}), std::invalid_argument);
  trace_recorder recorder(host);
  EXPECT_THROW(trace_recorder{host}, std::logic_error);
  static_cast<void>(recorder.stop());
  EXPECT_THROW(static_cast<void>(recorder.stop()), std::logic_error);
}

}  // namespace
}  // namespace tine::test
