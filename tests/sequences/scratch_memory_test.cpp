// How much memory the algorithms take, and what they do without it. A program of its own, because
// it replaces the global `operator new`.

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <new>
#include <tuple>
#include <vector>

#include <tine/tine.hpp>

#include "sequences/inputs.hpp"

namespace {

// The algorithms below run on one thread, so only that thread's allocations count.
thread_local std::size_t bytes_allocated = 0;
thread_local std::size_t most_bytes_granted = SIZE_MAX;

}  // namespace

// NOLINTBEGIN(*-no-malloc, *-owning-memory): these are the allocation functions.
[[gnu::noinline]] void* operator new(std::size_t size) {
  void* const memory = size <= most_bytes_granted ? std::malloc(size + 1) : nullptr;
  if (memory == nullptr) throw std::bad_alloc();
  bytes_allocated += size;
  return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}
// NOLINTEND(*-no-malloc, *-owning-memory)

namespace tine::test {
namespace {

using numbers = std::vector<long>;
using algorithm = void (*)(numbers&);

bool is_odd(long number) { return number % 2 != 0; }

void sort(numbers& data) { tine::parallel_sort(data); }
void stable_sort(numbers& data) { tine::parallel_stable_sort(data); }
void partition(numbers& data) { tine::parallel_stable_partition(data, is_odd); }
void scan(numbers& data) { tine::parallel_inclusive_scan(data, data.begin()); }
void filter(numbers& data) { std::ignore = tine::parallel_filter(data, is_odd); }

void search_and_transform(numbers& data) {
  tine::parallel_transform(data, data.begin(), std::negate());
  EXPECT_TRUE(tine::parallel_any_of(data, is_odd));
  EXPECT_EQ(*tine::parallel_min_element(data), -3);
}

numbers make_numbers(shape form, int size) {
  numbers made;
  for (const item element : make_items(form, size, 1)) made.push_back(element.key);
  return made;
}

/// What `run` allocates, as a multiple of the size of its input.
double memory_taken(algorithm run, int size, shape form = shape::few_keys) {
  numbers data = make_numbers(form, size);
  return tine::pool(1).run([&] {
    const std::size_t before = bytes_allocated;
    run(data);
    return static_cast<double>(bytes_allocated - before) /
           static_cast<double>(data.size() * sizeof(long));
  });
}

TEST(ScratchMemory, is_the_same_share_of_the_input_at_ten_times_the_size) {
  for (const int size : {7'000, 70'000}) {
    SCOPED_TRACE(size);
    EXPECT_EQ(memory_taken(sort, size), 0);
    EXPECT_EQ(memory_taken(search_and_transform, size), 0);
    EXPECT_EQ(memory_taken(stable_sort, size), 1);
    EXPECT_NEAR(memory_taken(partition, size), 1, 0.05);
    EXPECT_NEAR(memory_taken(filter, size), 0.5, 0.06);
    EXPECT_LT(memory_taken(scan, size), 0.01);
  }
}

TEST(ScratchMemory, is_not_needed_to_sort_sorted_or_reversed_input_stably) {
  EXPECT_EQ(memory_taken(stable_sort, 7'000, shape::ascending), 0);
  EXPECT_EQ(memory_taken(stable_sort, 7'000, shape::descending), 0);
}

bool throws_when_granted(std::size_t most_bytes, algorithm run, numbers& data) {
  return tine::pool(1).run([&] {
    bool threw = false;
    most_bytes_granted = most_bytes;
    try {
      run(data);
    } catch (const std::bad_alloc&) {
      threw = true;
    }
    most_bytes_granted = SIZE_MAX;
    return threw;
  });
}

TEST(ScratchMemory, that_cannot_be_had_gives_bad_alloc_and_leaves_the_input_alone) {
  const numbers input = make_numbers(shape::random, 7'000);
  for (const algorithm run : {stable_sort, partition, filter, scan}) {
    for (const std::size_t most_bytes : {100U, 10'000U}) {
      if (run == scan && most_bytes > 100) continue;
      numbers data = input;
      EXPECT_TRUE(throws_when_granted(most_bytes, run, data));
      EXPECT_TRUE(data == input);
    }
  }
}

}  // namespace
}  // namespace tine::test
