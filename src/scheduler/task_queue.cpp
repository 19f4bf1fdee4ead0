#include "scheduler/task_queue.hpp"

#include <array>
#include <chrono>
#include <cstddef>
#include <mutex>
#include <thread>
#include <utility>

#include "scheduler/backoff.hpp"

namespace tine::detail {
namespace {

/// The tasks that this thread has pushed last. They may be gone, and are only ever prefetched.
struct recent_pushes {
  std::array<list_hook*, 6> tasks{};
  std::size_t next = 0;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local recent_pushes recent;

}  // namespace

bool task_queue::push(task& added) noexcept {
  // Each step along the inbox is a cache miss. This lets `receive` have several under way at once.
  added.previous = std::exchange(recent.tasks[recent.next], &added);
  recent.next = (recent.next + 1) % recent.tasks.size();

  added.queue_.store(this, std::memory_order_relaxed);
  if (inbox_.push(added)) return true;
  added.queue_.store(nullptr, std::memory_order_relaxed);
  return false;
}

task* task_queue::pop() noexcept {
  if (!may_have_tasks()) return nullptr;
  std::unique_lock held(lock_, std::try_to_lock);
  if (!held) [[unlikely]] {
    give_way();
    held.lock();
  }
  pops_.store(pops_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  if (tasks_.empty()) collect();
  task* oldest = tasks_.pop_front();
  // The winner of a claim that we lose keeps the task alive until it has had this lock.
  while (oldest != nullptr &&
         oldest->queue_.exchange(nullptr, std::memory_order_relaxed) == nullptr) {
    oldest = tasks_.pop_front();
  }
  prefetch_for_writing(tasks_.front());
  update_stocked();
  return oldest;
}

bool task_queue::claim(task& wanted) noexcept {
  task_queue* const queue = wanted.queue_.exchange(nullptr, std::memory_order_relaxed);
  if (queue == nullptr) return false;
  const std::scoped_lock held(queue->lock_);
  queue->collect();
  if (intrusive_list<task>::is_linked(wanted)) intrusive_list<task>::erase(wanted);
  queue->update_stocked();
  return true;
}

std::uint64_t task_queue::admitted() noexcept {
  const std::scoped_lock held(lock_);
  collect();
  return admitted_;
}

void task_queue::claim_withdrawable(intrusive_list<task>& claimed) noexcept {
  const std::scoped_lock held(lock_);
  collect();
  for (task* next = tasks_.front(); next != nullptr;) {
    task& one = *std::exchange(next, tasks_.after(*next));
    if (one.may_be_withdrawn() &&
        one.queue_.exchange(nullptr, std::memory_order_relaxed) != nullptr) {
      intrusive_list<task>::erase(one);
      claimed.push_back(one);
    }
  }
  update_stocked();
}

void task_queue::close() noexcept {
  const std::scoped_lock held(lock_);
  closed_.store(true, std::memory_order_relaxed);
  stocked_.store(true, std::memory_order_relaxed);
  intrusive_list<task> batch;
  inbox_.close([&](task& added) { receive(batch, added); });
  tasks_.append(batch);
  update_stocked();
}

/// Waits, for four naps at most, while others empty the queue faster than they could with the
/// caller's help, which would make its cache lines change hands for every task.
void task_queue::give_way() const noexcept {
  using clock = std::chrono::steady_clock;
  static constexpr std::chrono::nanoseconds shared_pop{250};
  const auto is_drained_during = [this](auto pause) {
    const clock::time_point start = clock::now();
    const std::uint32_t before = pops_.load(std::memory_order_relaxed);
    pause();
    return (pops_.load(std::memory_order_relaxed) - before) * shared_pop > clock::now() - start;
  };
  if (!is_drained_during([] { spin_for(std::chrono::microseconds(1), [] { return false; }); }))
    return;
  // Asleep, since a producer may need this core.
  const auto nap = [] { std::this_thread::sleep_for(std::chrono::microseconds(50)); };
  for (int naps = 0; naps < 4 && is_drained_during(nap); ++naps) {
  }
}

void task_queue::collect() noexcept {
  if (inbox_.empty()) return;
  stocked_.store(true, std::memory_order_relaxed);  // released by the exchange in `take_all`
  intrusive_list<task> batch;
  inbox_.take_all([&](task& added) { receive(batch, added); });
  tasks_.append(batch);
}

void task_queue::receive(intrusive_list<task>& batch, task& added) noexcept {
  if (const list_hook* const earlier = added.previous) {
    prefetch_for_writing(earlier);
    prefetch_for_writing(earlier + 64 / sizeof *earlier);
  }
  batch.push_front(added);
  ++admitted_;
}

void task_queue::update_stocked() noexcept {
  if (tasks_.empty()) stocked_.store(false, std::memory_order_relaxed);
}

}  // namespace tine::detail
