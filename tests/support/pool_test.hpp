// The fixture that reruns a test on pools of several sizes, and checks it for leaks.
//
//   TINE_POOL_SUITE(Joins);
//   TEST_P(Joins, return_both_results) { pool().run([] { ... }); }

#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <utility>

#include <tine/tine.hpp>

#include "support/tracked.hpp"

namespace tine::test {

/// Gives a test a new pool, and fails it if a `tracked` object outlives that pool.
class pool_test : public testing::TestWithParam<int> {
 protected:
  [[nodiscard]] static int workers() { return GetParam(); }
  [[nodiscard]] tine::pool& pool() { return *pool_; }

  /// Calls `function` on one of the pool's own threads, whereas `pool().run` uses the caller's.
  template <class Function>
  decltype(auto) on_worker(Function function) {
    return pool().submit(std::move(function)).get();
  }

  /// Calls `function` in the pool twice: on the caller's thread, and then on a worker.
  void as_caller_and_as_worker(const std::function<void()>& function) {
    pool().run([&] {
      SCOPED_TRACE("as an outside caller");
      function();
    });
    on_worker([&] {
      SCOPED_TRACE("as a worker");
      function();
    });
  }

  void TearDown() override {
    pool_.reset();
    EXPECT_EQ(tracked::live(), live_at_start_) << "objects were leaked, or destroyed twice";
  }

 private:
  long live_at_start_ = tracked::live();
  std::unique_ptr<tine::pool> pool_ = std::make_unique<tine::pool>(workers());
};

}  // namespace tine::test

#define TINE_POOL_SUITE_AT(suite, ...)                                     \
  using suite = ::tine::test::pool_test;                                   \
  INSTANTIATE_TEST_SUITE_P(workers, suite, ::testing::Values(__VA_ARGS__), \
                           ::testing::PrintToStringParamName())

/// Declares a suite whose `TEST_P`s run on 1, 2, 4 and 32 workers.
#define TINE_POOL_SUITE(suite) TINE_POOL_SUITE_AT(suite, 1, 2, 4, 32)

/// Declares a suite whose `TEST_P`s need a second thread: they run on 2, 4 and 32 workers.
#define TINE_PARALLEL_POOL_SUITE(suite) TINE_POOL_SUITE_AT(suite, 2, 4, 32)
