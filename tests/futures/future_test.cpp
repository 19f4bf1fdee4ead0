#include <gtest/gtest.h>

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <tine/tine.hpp>

#include "support/cancelling.hpp"
#include "support/pool_test.hpp"
#include "support/rendezvous.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

template <class Function>
std::error_code future_error_of(Function function) {
  try {
    function();
  } catch (const std::future_error& error) {
    return error.code();
  }
  return {};
}

TEST(promise_test, passes_values_references_and_exceptions) {
  promise<std::unique_ptr<int>> owner;
  owner.set_value(std::make_unique<int>(7));
  EXPECT_EQ(*owner.get_future().get(), 7);

  int target = 0;
  promise<int&> reference;
  reference.set_value(target);
  EXPECT_EQ(&reference.get_future().get(), &target);

  promise<void> failing;
  failing.set_exception(std::make_exception_ptr(test_error(3)));
  EXPECT_EQ(thrown_id([&] { failing.get_future().get(); }), 3);
}

TEST(promise_test, names_each_misuse) {
  using enum std::future_errc;
  promise<int> source;
  future<int> result = source.get_future();
  EXPECT_EQ(future_error_of([&] { return source.get_future(); }), future_already_retrieved);
  EXPECT_THROW(source.set_exception(nullptr), std::invalid_argument);
  source.set_value(1);
  EXPECT_EQ(future_error_of([&] { source.set_value(2); }), promise_already_satisfied);
  EXPECT_EQ(result.get(), 1);
  EXPECT_FALSE(result.valid());
  EXPECT_EQ(future_error_of([&] { result.get(); }), no_state);
  EXPECT_EQ(future_error_of([] { future<int>().then([](int) {}); }), no_state);
  EXPECT_EQ(future_error_of([] { return when_all(future<int>()); }), no_state);
  EXPECT_EQ(future_error_of([] { future<int>().share().get(); }), no_state);
}

TEST(promise_test, drops_what_is_set_after_its_future_was_cancelled) {
  promise<int> source;
  future<int> result = source.get_future();
  result.cancel();
  source.set_value(1);
  EXPECT_THROW(result.get(), cancelled);
}

TEST(promise_test, ready_made_futures_need_no_wait) {
  int target = 0;
  EXPECT_TRUE(make_ready_future().is_ready());
  EXPECT_EQ(make_ready_future(std::string("made")).get(), "made");
  EXPECT_EQ(&make_ready_future(std::ref(target)).get(), &target);
  future<int> failed = make_exceptional_future<int>(std::make_exception_ptr(test_error(4)));
  EXPECT_EQ(thrown_id([&] { failed.get(); }), 4);
}

TINE_POOL_SUITE(future_test);

TEST_P(future_test, a_dropped_promise_gives_its_waiter_an_error) {
  auto source = std::make_unique<promise<tracked>>();
  future<tracked> reader = pool().submit(&future<tracked>::get, source->get_future());
  source.reset();
  EXPECT_EQ(future_error_of([&] { reader.get(); }), std::future_errc::broken_promise);
}

TEST_P(future_test, a_dropped_future_neither_waits_nor_stops_its_task) {
  event dropped;
  event ran;
  pool().submit([&] {
    dropped.wait();
    ran.set();
    return tracked();
  });
  dropped.set();
  pool().wait_idle();
  EXPECT_TRUE(ran.is_set());
}

TEST_P(future_test, timed_waits_report_whether_the_result_came) {
  promise<int> source;
  future<int> result = source.get_future();
  on_worker([&] {
    EXPECT_EQ(result.wait_for(1ms), std::future_status::timeout);
    EXPECT_EQ(result.wait_for(std::chrono::hours::min()), std::future_status::timeout);
    EXPECT_EQ(result.wait_until(std::chrono::system_clock::now()), std::future_status::timeout);
    async([&] { source.set_value(5); });
    EXPECT_EQ(result.wait_for(std::chrono::hours::max()), std::future_status::ready);
  });
  pool().wait_idle();
  EXPECT_EQ(result.get(), 5);
}

TEST_P(future_test, every_reader_of_a_shared_future_sees_the_one_value) {
  promise<std::unique_ptr<int>> source;
  const shared_future<std::unique_ptr<int>> shared = source.get_future();
  std::vector<future<const int*>> readers(100);
  for (auto& reader : readers) {
    reader = pool().submit([shared]() -> const int* { return shared.get().get(); });
  }
  EXPECT_EQ(shared.wait_for(0s), std::future_status::timeout);
  source.set_value(std::make_unique<int>(1));
  for (auto& reader : readers) EXPECT_EQ(reader.get(), shared.get().get());
}

TEST_P(future_test, every_reader_of_a_shared_future_sees_the_exception) {
  const shared_future<void> shared = pool().submit([] { throw test_error(2); }).share();
  std::vector<future<int>> readers(20);
  for (auto& reader : readers) {
    reader = pool().submit([shared] { return thrown_id([&] { shared.get(); }); });
  }
  for (auto& reader : readers) EXPECT_EQ(reader.get(), 2);
}

TEST_P(future_test, a_cancelled_reader_leaves_a_shared_task_to_the_others) {
  promise<int> source;
  const shared_future<int> shared = pool().submit(&future<int>::get, source.get_future());
  on_worker([&] { EXPECT_THROW(with_timeout(1ms, [&] { shared.wait(); }), timed_out); });
  source.set_value(8);
  EXPECT_EQ(shared.get(), 8);
}

TEST_P(future_test, cancelling_a_shared_future_reaches_its_task) {
  const shared_future<void> shared = pool().submit(sleep_until_cancelled);
  shared.cancel();
  EXPECT_THROW(shared.get(), cancelled);
}

}  // namespace
}  // namespace tine::test
