#include "scheduler/task_queue.hpp"

#include <array>
#include <chrono>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "platform/prefetch.hpp"
#include "scheduler/backoff.hpp"

namespace tine::detail {
namespace {

/// Each step along a list of tasks is a cache miss. So that several are under way at once, each
/// task also points to one that is some steps further on. That one may be gone, and is only
/// prefetched.
class trail {
 public:
  /// Returns the task that was passed some calls ago.
  task* pass(task& newest) noexcept {
    return std::exchange(tasks_[steps_++ % tasks_.size()], &newest);
  }

 private:
  std::array<task*, 8> tasks_{};
  std::size_t steps_ = 0;
};

constexpr std::size_t usual_task_size = 128;

[[gnu::tls_model("initial-exec")]] constinit thread_local trail pushed_here;

/// Puts the contents of the inbox, which come newest first, in order.
class batch {
 public:
  void operator()(task& older) noexcept {
    prefetch_for_writing(older.ahead, usual_task_size);
    older.ahead = newer_.pass(older);
    tasks_.push_front(older);
    ++size_;
  }

  /// Moves the tasks to the end of `queued`, and returns how many they are.
  std::uint64_t append_to(intrusive_list<task>& queued) noexcept {
    queued.append(tasks_);
    return size_;
  }

 private:
  intrusive_list<task> tasks_;
  std::uint64_t size_ = 0;
  trail newer_;
};

}  // namespace

bool task_queue::push(task& added) noexcept {
  added.ahead = pushed_here.pass(added);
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
  if (tasks_.empty()) collect();
  return take_oldest();
}

task* task_queue::pop_follower(const context& running) noexcept {
  if (!stocked_.load(std::memory_order_relaxed) || !lock_.try_lock()) return nullptr;
  const std::scoped_lock held(std::adopt_lock, lock_);
  return !tasks_.empty() && tasks_.front()->can_follow_in(running) ? take_oldest() : nullptr;
}

inline task* task_queue::take_oldest() noexcept {
  pops_.store(pops_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  task* oldest = tasks_.pop_front();
  // The winner of a claim that we lose keeps the task alive until it has had this lock.
  while (oldest != nullptr &&
         oldest->queue_.exchange(nullptr, std::memory_order_relaxed) == nullptr) {
    oldest = tasks_.pop_front();
  }
  if (oldest != nullptr) prefetch_for_writing(oldest->ahead, usual_task_size);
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
  batch arrived;
  inbox_.close(std::ref(arrived));
  admitted_ += arrived.append_to(tasks_);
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
  batch arrived;
  inbox_.take_all(std::ref(arrived));
  admitted_ += arrived.append_to(tasks_);
}

void task_queue::update_stocked() noexcept {
  if (tasks_.empty()) stocked_.store(false, std::memory_order_relaxed);
}

}  // namespace tine::detail
