#pragma once

#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "platform/thread.hpp"
#include "scheduler/backlog.hpp"
#include "scheduler/roster.hpp"
#include "scheduler/sleep_protocol.hpp"
#include "scheduler/task_queue.hpp"
#include "scheduler/worker.hpp"
#include "tine/scheduler/wait_queue.hpp"

namespace tine::detail {

/// What a pool's threads share, and its life from start to shutdown. It is held by `shared_ptr`.
class scheduler : public std::enable_shared_from_this<scheduler>, pinned {
 public:
  explicit scheduler(std::size_t worker_count);

  /// Starts the threads. It throws if one cannot start; `shutdown` then stops the others.
  void start(std::size_t stack_size);

  /// Refuses new work from outside, lets all that was accepted finish, and joins the threads. Any
  /// number of threads may call it, but none that `is_entered()`.
  void shutdown() noexcept;

  /// Waits for a moment at which every task has ended. It can be cancelled.
  void wait_idle();

  /// Queues a task. Returns false if it comes too late.
  [[nodiscard]] bool accept(task& added, task::origin from) noexcept;

  /// Counts a task that has ended, in a worker's `finished` or in `withdrawn`.
  void count_finished(std::atomic<std::uint64_t>& counter) noexcept;

  /// Takes back the participant of a visitor that leaves. This object may then be gone.
  void see_off(participant& visitor) noexcept;

  /// Whether the calling code runs inside this pool, if only by way of another.
  [[nodiscard]] bool is_entered() const noexcept;

  [[nodiscard]] bool is_stopping() const noexcept {
    return stopping_.load(std::memory_order_acquire);
  }

  // What the sleep protocol looks at.
  [[nodiscard]] std::span<participant* const> lanes() const noexcept { return participants.all(); }
  [[nodiscard]] bool has_shelved_jobs() const noexcept { return shelves.may_have_jobs(); }
  [[nodiscard]] bool has_submissions() noexcept;

  task_queue injected;
  backlog shelves;
  sleep_protocol<scheduler> sleep;
  roster participants{*this};
  std::vector<std::unique_ptr<worker>> workers;
  alignas(cache_line) std::atomic<std::uint64_t> withdrawn{0};

 private:
  [[nodiscard]] bool is_idle() noexcept;

  template <class How, std::predicate Reached>
  wake_reason await(How how, Reached reached);

  alignas(cache_line) std::atomic<bool> stopping_{false};
  std::atomic<std::size_t> watchers_{0};  // threads in `await`

  alignas(cache_line) spin_lock progress_lock_;
  wait_queue progress_;
  std::size_t running_threads_ = 0;  // guarded by `progress_lock_`

  std::mutex threads_mutex_;
  std::deque<thread> threads_;
};

}  // namespace tine::detail
