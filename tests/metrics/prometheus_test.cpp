#include <gtest/gtest.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <locale>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <tine/tine.hpp>

#include "metrics/scrape.hpp"
#include "support/pool_test.hpp"
#include "support/rendezvous.hpp"
#include "support/settling.hpp"

namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using tine::test::scrape;

void nothing() {}

void repeat(int times, const std::function<void()>& action) {
  for (int i = 0; i < times; ++i) action();
}

/// What stands between the quotes of the label of a pool called `name`.
std::string label_for(const std::string& name) {
  const tine::pool pool({.workers = 1, .name = name});
  const std::string text = tine::to_prometheus(pool);
  EXPECT_EQ(scrape(text).count("tine_workers"), 1);
  const std::string before = "\ntine_workers{pool=\"";
  const std::size_t start = text.find(before) + before.size();
  return text.substr(start, text.find("\"} 1\n", start) - start);
}

std::string replaced(int bytes) {
  std::string marks;
  repeat(bytes, [&] { marks += "\uFFFD"; });
  return marks;
}

TINE_POOL_SUITE(Metrics);

TEST_P(Metrics, have_a_series_for_each_worker) {
  repeat(100, [&] { pool().post(nothing); });
  if (workers() > 1) on_worker([] { tine::test::join_with_theft(nothing, nothing); });
  pool().wait_idle();

  const scrape page(tine::to_prometheus(pool()));
  const tine::pool_stats stats = pool().stats();
  EXPECT_EQ(page[R"(tine_workers{pool="tine"})"], workers());
  EXPECT_EQ(page[R"(tine_steals_total{pool="tine"})"], workers() > 1 ? 1 : 0);
  EXPECT_EQ(page.count("tine_worker_tasks_total"), workers());
  for (std::size_t i = 0; i < stats.per_worker.size(); ++i) {
    const std::string labels = R"({pool="tine",worker=")" + std::to_string(i) + "\"}";
    EXPECT_EQ(page["tine_worker_tasks_total" + labels], stats.per_worker[i].tasks);
    EXPECT_EQ(page["tine_worker_steals_total" + labels], stats.per_worker[i].steals);
  }
}

TEST_P(Metrics, can_be_read_by_the_pools_own_tasks_while_it_is_resized) {
  repeat(8, [&] {
    pool().post([&] {
      const scrape page(tine::to_prometheus(pool()));
      EXPECT_GE(page[R"(tine_workers_active{pool="tine"})"], 1);
      EXPECT_EQ(page.count("tine_worker_tasks_total"), page.count("tine_worker_steals_total"));
    });
    pool().resize(pool().size() + 1);
  });
  pool().wait_idle();
}

TEST(Prometheus, counts_each_outcome_under_its_own_label) {
  tine::pool pool({.workers = 1,
                   .queue_capacity = 1,
                   .on_full = tine::overflow_policy::discard_oldest,
                   .on_error = [](const std::exception_ptr&) {}});
  repeat(2, [&] {
    pool.post({.retry = {.attempts = 6}}, [] { throw std::runtime_error("on purpose"); });
    pool.wait_idle();
  });
  {
    const tine::test::busy_workers busy(pool, 1);
    repeat(5, [&] { pool.submit(nothing).cancel(); });
    repeat(6, [&] { pool.submit({.deadline = 0s}, nothing).wait(); });
    repeat(4, [&] { pool.post(nothing); });
    repeat(3, [&] { EXPECT_FALSE(pool.try_submit(nothing).has_value()); });
    pool.submit(nothing).cancel();
  }
  pool.wait_idle();
  repeat(6, [&] { pool.submit(nothing).get(); });
  pool.submit({.deadline = 0s}, nothing).wait();
  pool.submit(nothing).get();

  const scrape page(tine::to_prometheus(pool));
  const auto ended = [&](const std::string& outcome) {
    return page[R"(tine_tasks_ended_total{pool="tine",outcome=")" + outcome + "\"}"];
  };
  EXPECT_EQ(ended("failed"), 2);
  EXPECT_EQ(ended("rejected"), 3);
  EXPECT_EQ(ended("discarded"), 4);
  EXPECT_EQ(ended("cancelled"), 6);
  EXPECT_EQ(ended("timed_out"), 7);
  EXPECT_EQ(ended("completed"), 8);
  EXPECT_EQ(page[R"(tine_tasks_submitted_total{pool="tine"})"], 30);
  EXPECT_EQ(page[R"(tine_task_retries_total{pool="tine"})"], 10);
}

TEST(Prometheus, shows_what_is_running_waiting_and_queued) {
  tine::pool pool(1);
  const tine::test::settler settler(pool);
  tine::latch release(1);
  repeat(2, [&] { pool.post([&] { release.wait(); }); });
  settler.settle();
  const scrape resting(tine::to_prometheus(pool));
  EXPECT_EQ(resting[R"(tine_workers_active{pool="tine"})"], 0);
  EXPECT_EQ(resting[R"(tine_workers_idle{pool="tine"})"], 1);
  {
    const tine::test::busy_workers busy(pool, 1);
    repeat(3, [&] { pool.post(nothing); });
    const scrape page(tine::to_prometheus(pool));
    EXPECT_EQ(page[R"(tine_workers_active{pool="tine"})"], 1);
    EXPECT_EQ(page[R"(tine_workers_idle{pool="tine"})"], 0);
    EXPECT_EQ(page[R"(tine_tasks_suspended{pool="tine"})"], 2);
    EXPECT_EQ(page[R"(tine_worker_tasks_suspended{pool="tine",worker="0"})"], 2);
    EXPECT_EQ(page[R"(tine_tasks_queued{pool="tine"})"], 3);
  }
  release.count_down();
  pool.wait_idle();
}

TEST(Prometheus, shows_a_stuck_pool_and_a_stopped_one_as_unhealthy) {
  tine::channel<bool> stuck(tine::unbounded);
  tine::pool pool({.workers = 1, .watchdog = 1ms, .on_event = [&](const tine::event& news) {
                     if (news.kind == tine::event_kind::pool_stuck) stuck.send(true);
                   }});
  EXPECT_EQ(scrape(tine::to_prometheus(pool))[R"(tine_pool_healthy{pool="tine"})"], 1);
  {
    const tine::test::busy_workers busy(pool, 1);
    static_cast<void>(stuck.receive());
    const scrape page(tine::to_prometheus(pool));
    EXPECT_EQ(page[R"(tine_pool_healthy{pool="tine"})"], 0);
    EXPECT_EQ(page[R"(tine_workers_stuck{pool="tine"})"], 1);
  }
  pool.shutdown();
  const scrape page(tine::to_prometheus(pool));
  EXPECT_EQ(page[R"(tine_pool_healthy{pool="tine"})"], 0);
  EXPECT_EQ(page[R"(tine_workers_stuck{pool="tine"})"], 0);
}

TEST(Prometheus, histograms_are_cumulative_and_in_seconds) {
  tine::pool pool({.workers = 2, .metrics = true});
  repeat(50, [&] { pool.post(nothing); });
  pool.post([] { std::this_thread::sleep_for(5ms); });
  pool.wait_idle();

  const scrape page(tine::to_prometheus(pool));
  const auto expect_histogram = [&](const std::string& metric, const tine::histogram& kept) {
    const auto up_to = [&](const std::string& bound) {
      return page[metric + R"(_bucket{pool="tine",le=")" + bound + "\"}"];
    };
    std::uint64_t so_far = 0;
    for (std::size_t i = 0; i < tine::histogram::bounded_buckets; ++i) {
      so_far += kept.buckets[i];
      EXPECT_EQ(up_to(std::to_string(static_cast<double>(1U << i) / 1e6)), so_far) << i;
    }
    EXPECT_EQ(up_to("+Inf"), 51);
    EXPECT_EQ(page.count(metric + "_bucket"), 27);
    EXPECT_EQ(page[metric + R"(_count{pool="tine"})"], 51);
    EXPECT_EQ(page[metric + R"(_sum{pool="tine"})"], static_cast<double>(kept.sum.count()) / 1e9);
  };
  expect_histogram("tine_task_queue_wait_seconds", *pool.stats().queue_wait);
  expect_histogram("tine_task_run_time_seconds", *pool.stats().run_time);
  EXPECT_GE(page[R"(tine_task_run_time_seconds_sum{pool="tine"})"], 0.005);
}

TEST(Prometheus, has_histograms_only_for_pools_that_keep_them) {
  const tine::pool plain({.workers = 1, .name = "plain"});
  const tine::pool timed({.workers = 1, .metrics = true, .name = "timed"});
  EXPECT_EQ(tine::to_prometheus(plain).find("seconds"), std::string::npos);

  const scrape page(tine::to_prometheus(plain, timed));
  EXPECT_EQ(page.count("tine_task_run_time_seconds_count"), 1);
  EXPECT_EQ(page[R"(tine_task_run_time_seconds_count{pool="timed"})"], 0);
}

TEST(Prometheus, names_follow_the_naming_rules) {
  const tine::pool pool({.workers = 1, .metrics = true});
  const scrape page(tine::to_prometheus(pool));
  EXPECT_EQ(page.types().size(), 16U);
  for (const auto& [name, type] : page.types()) {
    EXPECT_TRUE(name.starts_with("tine_")) << name;
    EXPECT_EQ(name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_"), std::string::npos) << name;
    EXPECT_EQ(name.ends_with("_total"), type == "counter") << name;
    EXPECT_EQ(name.ends_with("_seconds"), type == "histogram") << name;
  }
}

TEST(Prometheus, numbers_ignore_the_locale) {
  struct continental : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  tine::pool pool({.workers = 1, .metrics = true});
  repeat(1234, [&] { pool.post(nothing); });
  pool.shutdown();

  const std::string usual = tine::to_prometheus(pool);
  const std::locale before = std::locale::global({std::locale(), new continental});
  const std::string abroad = tine::to_prometheus(pool);
  std::locale::global(before);
  EXPECT_EQ(abroad, usual);
  EXPECT_EQ(scrape(abroad)[R"(tine_tasks_submitted_total{pool="tine"})"], 1234);
}

TEST(PoolLabels, escape_quotes_backslashes_and_newlines) {
  EXPECT_EQ(label_for("a\"b\\n\nc\\"), R"(a\"b\\n\nc\\)");
  EXPECT_EQ(label_for("# {a=b}, \t%s"), "# {a=b}, \t%s");
  EXPECT_EQ(label_for(""), "");
}

TEST(PoolLabels, keep_utf8_up_to_the_ends_of_its_ranges) {
  const std::string name = "é\u07FF\u0800\uD7FF\uE000\uFFFF\U00010000\U0010FFFF";
  EXPECT_EQ(label_for(name), name);
}

TEST(PoolLabels, replace_what_is_not_text) {
  EXPECT_EQ(label_for("a\0\r\x1B\x7Fz"s), "a" + replaced(4) + "z");
  EXPECT_EQ(label_for("\x80\xFF\xF5\x80\x80\x80"), replaced(6));
  EXPECT_EQ(label_for("\xC1\xBF\xE0\x9F\xBF\xF0\x8F\xBF\xBF"), replaced(9)) << "overlong";
  EXPECT_EQ(label_for("\xED\xA0\x80\xED\xBF\xBF"), replaced(6)) << "surrogates";
  EXPECT_EQ(label_for("\xF4\x90\x80\x80"), replaced(4)) << "beyond Unicode";
  EXPECT_EQ(label_for("\xE2\x82\"\xE2\x82"), replaced(2) + "\\\"" + replaced(2)) << "cut short";
}

TEST(PoolLabels, number_namesakes_without_taking_the_name_of_another_pool) {
  const tine::pool first({.workers = 1, .name = "a"});
  const tine::pool second({.workers = 2, .name = "a"});
  const tine::pool third({.workers = 3, .name = "a#2"});
  const tine::pool fourth({.workers = 4, .name = "a"});
  const scrape page(tine::to_prometheus(first, second, third, fourth));
  EXPECT_EQ(page[R"(tine_workers{pool="a"})"], 1);
  EXPECT_EQ(page[R"(tine_workers{pool="a#3"})"], 2);
  EXPECT_EQ(page[R"(tine_workers{pool="a#2"})"], 3);
  EXPECT_EQ(page[R"(tine_workers{pool="a#4"})"], 4);
}

TEST(PoolLabels, differ_even_if_the_names_do_so_only_in_replaced_bytes) {
  const tine::pool first({.workers = 1, .name = "\xFE"});
  const tine::pool second({.workers = 2, .name = "\xFF"});
  EXPECT_EQ(scrape(tine::to_prometheus(first, second))["tine_workers{pool=\"\uFFFD#2\"}"], 2);
}

TEST(Prometheus, takes_a_list_that_may_be_empty_or_repeat_a_pool_but_holds_no_null) {
  tine::pool pool(1);
  std::vector<tine::pool*> pools;
  EXPECT_EQ(tine::to_prometheus(pools), "");
  pools = {&pool, &pool};
  EXPECT_EQ(scrape(tine::to_prometheus(pools)).count("tine_workers"), 1);
  pools.push_back(nullptr);
  EXPECT_THROW(static_cast<void>(tine::to_prometheus(pools)), std::invalid_argument);
}

}  // namespace
