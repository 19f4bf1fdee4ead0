// Forks allocate nothing. A program of its own, because it replaces the global `operator new`.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <functional>
#include <memory>
#include <new>
#include <tuple>

#include <tine/tine.hpp>

#include "support/over_aligned.hpp"
#include "support/pool_test.hpp"
#include "support/rendezvous.hpp"
#include "support/threads.hpp"
#include "support/workloads.hpp"

namespace {

std::atomic<long>& allocations() {
  static std::atomic<long> count{0};
  return count;
}

void* counted_allocation(std::size_t size, std::size_t alignment) {
  allocations().fetch_add(1, std::memory_order_relaxed);
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, sizeof(void*)), size) != 0)
    throw std::bad_alloc();
  return memory;
}

}  // namespace

// NOLINTBEGIN(*-no-malloc, *-owning-memory): these are the allocation functions.
void* operator new(std::size_t size) { return counted_allocation(size, alignof(std::max_align_t)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return counted_allocation(size, static_cast<std::size_t>(alignment));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
// NOLINTEND(*-no-malloc, *-owning-memory)

namespace tine::test {
namespace {

TINE_POOL_SUITE(Allocation);
TINE_PARALLEL_POOL_SUITE(AllocationByThieves);

/// Counts what all threads allocate while `work` runs for the second time.
long allocations_when_warm(tine::pool& pool, const std::function<void()>& work) {
  std::ignore = worker_threads(pool);  // A thread may allocate as it starts.
  pool.run(work);
  const long before = allocations();
  pool.run(work);
  return allocations() - before;
}

TEST_P(Allocation, is_seen_by_the_counter) {
  std::unique_ptr<over_aligned> aligned;
  std::unique_ptr<int> plain;
  const auto allocate_twice = [&] {
    tine::join([&] { aligned = std::make_unique<over_aligned>(); },
               [&] { plain = std::make_unique<int>(); });
  };
  EXPECT_EQ(allocations_when_warm(pool(), allocate_twice), 2);
}

TEST_P(Allocation, is_not_needed_by_a_join) {
  EXPECT_EQ(allocations_when_warm(pool(), [] { EXPECT_EQ(fib(24), 46'368); }), 0);
}

TEST_P(Allocation, is_not_needed_for_large_branches_and_results) {
  const auto work = [] {
    const auto branch = [capture = over_aligned()] { return over_aligned(); };
    tine::join(branch, branch, branch);
  };
  EXPECT_EQ(allocations_when_warm(pool(), work), 0);
}

TEST_P(Allocation, is_not_needed_by_a_loop_or_a_reduction) {
  const auto work = [] {
    tine::parallel_for(0, 10'000, [](int) {}, tine::grain{1});
    EXPECT_EQ(tine::parallel_reduce(0, 10'000, 0, [](int) { return 1; }, std::plus<>()), 10'000);
  };
  EXPECT_EQ(allocations_when_warm(pool(), work), 0);
}

TEST_P(AllocationByThieves, is_not_needed_to_steal_help_or_park) {
  const auto work = [] {
    for (int i = 0; i < 20; ++i) join_with_theft([] {}, [] { join_with_theft([] {}, [] {}); });
  };
  EXPECT_EQ(allocations_when_warm(pool(), work), 0);
}

}  // namespace
}  // namespace tine::test
