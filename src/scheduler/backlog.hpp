#pragma once

#include <atomic>

#include "tine/platform/atomics.hpp"
#include "tine/platform/spin_lock.hpp"
#include "tine/scheduler/shelf.hpp"

namespace tine::detail {

/// The shelves of one pool that may hold jobs. Its lock is taken before a shelf's, and only to list
/// a shelf or to choose one: filling and emptying a listed shelf takes that shelf's lock alone.
class alignas(cache_line) backlog {
 public:
  /// Shelves a job that was in a deque, or a child added from inside the pool.
  void put(job_ref item) noexcept { try_put(item, false); }

  /// Shelves a child added from outside. Returns false if the workers may have stopped.
  [[nodiscard]] bool put_from_outside(job_ref child) noexcept { return try_put(child, true); }

  /// Takes a job from each shelf in turn.
  [[nodiscard]] job_ref take() noexcept;

  [[nodiscard]] bool take_back(fork_job& job) noexcept { return forks_.take_back(job); }

  [[nodiscard]] bool may_have_jobs() const noexcept {
    return any_listed_.load(std::memory_order_seq_cst);
  }

  /// Unlists a shelf that is about to be destroyed. None is listed once its pool has shut down, so
  /// a shelf may outlive its pool.
  static void forget(shelf& dying) noexcept;

  void close() noexcept;

 private:
  bool try_put(job_ref item, bool refusable) noexcept;
  void unlist(shelf& listed) noexcept;

  std::atomic<bool> any_listed_{false};
  std::atomic<bool> closed_{false};
  spin_lock lock_;
  intrusive_list<shelf> listed_;
  shelf forks_;
};

}  // namespace tine::detail
