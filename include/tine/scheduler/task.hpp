#pragma once

#include <atomic>

#include "tine/export.hpp"
#include "tine/platform/fp_mode.hpp"
#include "tine/platform/intrusive_list.hpp"
#include "tine/platform/pinned.hpp"
#include "tine/scheduler/cancel_scope.hpp"
#include "tine/scheduler/visit.hpp"

namespace tine::detail {

class task_queue;

/// A submission: work that nobody joins, and that therefore never enters a deque.
class task : public list_hook, pinned {
 public:
  /// How a task came to be, which decides its queue and whether a draining pool takes it.
  enum class origin : unsigned char {
    submitted,  ///< In order with all others. While draining, only from the pool's own tasks.
    spawned,    ///< Likewise, but a worker keeps it in its own queue, where `get` finds it cheaply.
    continued,  ///< Follows earlier work, so it is taken from anyone until the workers stop.
  };

  /// Does the work and lets go of the task. The scheduler calls it once, unless it is withdrawn.
  virtual void run() noexcept = 0;

  /// Queues the task, or throws `rejected`. It may have run and be gone when this returns.
  TINE_API void enqueue(scheduler& host, origin from);

  /// Takes the task out of its queue if it has not started, and calls `run` on this thread, outside
  /// any pool: cancel its scope first. Returns whether it did. Call it only after `enqueue` has
  /// returned.
  TINE_API bool withdraw() noexcept;

  /// Runs the task now if it has not started, and if the caller is a worker of its pool with most
  /// of its stack free. Returns whether it did. Call it only after `enqueue` has returned, and only
  /// on a task that has a scope.
  TINE_API bool run_on_caller();

  task* next_in_inbox = nullptr;

 protected:
  /// `scope` is what the task runs in, and may be null.
  explicit task(cancel_scope* scope) noexcept : scope_(scope) {}
  virtual ~task() = default;

 private:
  friend class task_queue;
  friend class worker;

  cancel_scope* scope_;
  scheduler* host_ = nullptr;
  std::atomic<task_queue*> queue_{nullptr};  // whoever exchanges this for null owns the task
  fp_mode fp_ = fp_mode::current();  // its maker's: a continuation is queued by another thread
};

}  // namespace tine::detail
