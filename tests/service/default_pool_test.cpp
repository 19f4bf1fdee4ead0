// The default pool. A program of its own, with one test, because a process sets that pool up once.

#include <gtest/gtest.h>

#include <latch>
#include <stdexcept>

#include <tine/tine.hpp>

#include "support/workloads.hpp"

namespace tine::test {
namespace {

TEST(TheDefaultPool, serves_free_functions_and_can_be_configured_only_before_its_first_use) {
  EXPECT_THROW(tine::configure_default_pool({.workers = -1}), std::invalid_argument);
  EXPECT_EQ(tine::pool(2).run([] { return fib(10); }), 55);
  tine::configure_default_pool({.workers = 5});

  std::latch all_running(5);
  fork_leaves(5, [&] {
    all_running.arrive_and_wait();
    EXPECT_EQ(&tine::current_pool(), &tine::default_pool());
  });
  tine::parallel_for(0, 10, [](int) { EXPECT_EQ(&tine::current_pool(), &tine::default_pool()); });
  task_group group;
  group.run([] { EXPECT_EQ(&tine::current_pool(), &tine::default_pool()); });
  EXPECT_EQ(group.wait(), group_status::completed);

  EXPECT_THROW(tine::configure_default_pool({.workers = 2}), std::logic_error);
  EXPECT_EQ(tine::default_pool().size(), 5U);
}

}  // namespace
}  // namespace tine::test
