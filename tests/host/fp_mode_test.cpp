// Work runs in the floating-point mode of the code that started it.

#include <gtest/gtest.h>

#include <cfenv>
#include <latch>
#include <limits>
#include <memory>

#include <tine/tine.hpp>

#include "support/pool_test.hpp"
#include "support/rendezvous.hpp"

namespace tine::test {
namespace {

/// Rounds upwards and flushes to zero, for its lifetime.
class unusual_fp_mode {
 public:
  unusual_fp_mode() {
    std::fegetenv(&usual_);
    std::fenv_t flushing = usual_;
#if defined(__x86_64__)
    flushing.__mxcsr |= 1U << 15U;
#else
    flushing.__fpcr |= 1U << 24U;
#endif
    std::fesetenv(&flushing);
    std::fesetround(FE_UPWARD);
  }
  unusual_fp_mode(const unusual_fp_mode&) = delete;
  unusual_fp_mode& operator=(const unusual_fp_mode&) = delete;
  ~unusual_fp_mode() { std::fesetenv(&usual_); }

 private:
  std::fenv_t usual_{};
};

void expect_fp_mode(bool unusual) {
  const volatile float smallest = std::numeric_limits<float>::min();
  const volatile float half_of_it = smallest / 2;
  const volatile float one_and_a_bit = 1 + smallest;
  EXPECT_EQ(half_of_it == 0, unusual);
  EXPECT_EQ(one_and_a_bit > 1, unusual);
  EXPECT_EQ(std::fegetround() == FE_UPWARD, unusual);
}

TINE_PARALLEL_POOL_SUITE(FloatingPoint);

TEST_P(FloatingPoint, stolen_work_uses_the_callers_mode_and_the_workers_own_comes_back) {
  // A worker's own mode shows only outside its tasks.
  tine::pool watched(
      {.workers = workers(), .on_worker_stop = [](std::size_t) { expect_fp_mode(false); }});
  const auto expect_on_every_thread = [&](bool unusual) {
    std::latch all_running(workers());
    const auto body = [&](int /*index*/) {
      all_running.arrive_and_wait();
      expect_fp_mode(unusual);
    };
    parallel_for(0, workers(), body, grain{1});
  };
  watched.run([&] {
    expect_on_every_thread(false);
    const unusual_fp_mode mode;
    expect_on_every_thread(true);
  });
}

TEST_P(FloatingPoint, joins_groups_and_tasks_use_the_mode_in_which_they_entered_the_pool) {
  const auto expect_unusual = [] { expect_fp_mode(true); };
  {
    const unusual_fp_mode mode;
    pool().run([&] { join_with_theft(expect_unusual, expect_unusual); });
    on_worker(expect_unusual);
    task_group group(pool());
    event started;
    group.run([&] {
      started.set();
      expect_unusual();
    });
    started.wait();
  }
  on_worker([] { expect_fp_mode(false); });
}

TEST(FloatingPointMode, is_not_left_to_the_next_task_by_the_destructor_of_a_task_local) {
  const task_local<std::shared_ptr<void>> local;
  event unbound;
  tine::pool one(1);
  local.with({nullptr, [](void*) { std::fesetround(FE_UPWARD); }},
             [&] { one.post([&] { unbound.wait(); }); });
  unbound.set();
  one.submit([] { expect_fp_mode(false); }).get();
}

}  // namespace
}  // namespace tine::test
