// The size of a pool that is given none.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sched.h>

#include <cstdlib>
#include <stdexcept>
#include <string>

#include <tine/tine.hpp>

#include "host/child.hpp"
#include "support/workloads.hpp"

namespace tine::test {
namespace {

void set_tine_workers(const char* value) {
  setenv("TINE_WORKERS", value, 1);  // NOLINT(concurrency-mt-unsafe): no other thread runs
}

void bind_to_one_processor() {
  cpu_set_t mask{};
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &mask);
  ASSERT_EQ(sched_setaffinity(0, sizeof mask, &mask), 0);
}

TEST(TheDefaultSize, follows_the_affinity_mask_unless_the_environment_chooses) {
  in_child([] {
    bind_to_one_processor();
    for (const char* const automatic : {"", "0"}) {
      set_tine_workers(automatic);
      EXPECT_EQ(pool().size(), 1U);
    }
    set_tine_workers("7");
    EXPECT_EQ(default_worker_count(), 7U);
    EXPECT_EQ(pool(2).size(), 2U);
    EXPECT_EQ(default_pool().size(), 7U);
  });
}

TEST(TheDefaultSize, a_bad_value_in_the_environment_is_named_and_does_no_lasting_harm) {
  in_child([] {
    for (const std::string bad : {"four", "-1", "4097", "2.5", " 2", "99999999999999999999999"}) {
      set_tine_workers(bad.c_str());
      EXPECT_THAT([] { return fib(5); },
                  testing::ThrowsMessage<std::invalid_argument>(testing::AllOf(
                      testing::HasSubstr("TINE_WORKERS"), testing::HasSubstr('"' + bad + '"'))));
    }
    EXPECT_EQ(pool(2).size(), 2U);
    set_tine_workers("3");
    EXPECT_EQ(fib(10), 55);
  });
}

}  // namespace
}  // namespace tine::test
