// Tiny tasks posted from outside threads. Times are for one task, from a batch that is timed from
// its first post until its last task has run.

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <thread>
#include <vector>

#include <tine/tine.hpp>

#include "harness/harness.hpp"
#include "service/executors.hpp"
#include "service/rows.hpp"

namespace bench {
namespace {

/// A sum that threads add to without contending. oneTBB cannot wait for what it has enqueued, so
/// this is how the end of a batch is seen, for every runtime alike.
class tally {
 public:
  void add(std::int64_t amount) {
    thread_local const std::size_t own = next_shard_++ % shards_.size();
    shards_[own].sum.fetch_add(amount, std::memory_order_relaxed);
  }

  /// Waits for the sum to reach `expected`, and takes it back to zero.
  void collect(std::int64_t expected) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    std::int64_t total = 0;
    while (total < expected && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::microseconds(500));
      for (shard& each : shards_) total += each.sum.exchange(0, std::memory_order_relaxed);
    }
    check(total == expected, "each task to run once");
  }

 private:
  struct alignas(128) shard {
    std::atomic<std::int64_t> sum = 0;
  };

  std::array<shard, 256> shards_{};
  std::atomic<std::size_t> next_shard_ = 0;
};

tally task_numbers;

auto tiny_task(std::int64_t number) {
  return [number] { task_numbers.add(number); };
}

/// Every runtime has more to do for a capture with a destructor.
auto task_with_a_string(std::int64_t number) {
  return [number, text = std::string("short")] { task_numbers.add(text.empty() ? 0 : number); };
}

template <class Executor, auto MakeTask>
timed_body time_posts(int submitters, std::int64_t tasks = 1'000'000) {
  return [=](benchmark::State& state) {
    Executor executor(threads());
    const auto post_share = [&](std::int64_t first) {
      for (std::int64_t number = first; number <= tasks; number += submitters) {
        executor.post(MakeTask(number));
      }
    };
    while (state.KeepRunningBatch(tasks)) {
      std::vector<std::jthread> all;
      while (std::ssize(all) < submitters) all.emplace_back(post_share, std::ssize(all) + 1);
      all.clear();
      task_numbers.collect(tasks * (tasks + 1) / 2);
    }
    state.counters["tasks in a batch"] = static_cast<double>(tasks);
  };
}

template <auto MakeTask>
void add_post_row(const std::string& row, int submitters) {
  add_timings(row, {{"tine", time_posts<tine::pool, MakeTask>(submitters)},
                    {"tbb", time_posts<tbb_executor, MakeTask>(submitters)},
                    {"mutex_pool", time_posts<mutex_pool, MakeTask>(submitters)},
                    // A million threads would take most of a minute.
                    {"thread_per_task", time_posts<thread_per_task, MakeTask>(submitters, 5'000)}});
}

}  // namespace

void add_throughput_rows() {
  add_post_row<tiny_task>("post_from_1", 1);
  add_post_row<tiny_task>("post_from_4", 4);
  add_post_row<task_with_a_string>("post_string_from_4", 4);
}

}  // namespace bench
