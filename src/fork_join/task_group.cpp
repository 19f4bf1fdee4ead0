#include "tine/fork_join/task_group.hpp"

#include <stdexcept>

#include "tine/error.hpp"

namespace tine {

void task_group::cancel() noexcept {
  cancel_called_.store(true, std::memory_order_relaxed);  // published by the scope's cancellation
  core_.scope.cancel();
}

group_status task_group::wait() {
  if (detail::here.context->scope == &core_.scope) [[unlikely]] {
    throw std::logic_error("tine: a task_group's child cannot wait for its own group");
  }
  if (awaited_.exchange(true, std::memory_order_acquire)) [[unlikely]] {
    throw std::logic_error("tine: a task_group can be awaited by only one thread at a time");
  }
  core_.join();
  if (core_.has_news() || core_.scope.stop_requested()) [[unlikely]]
    return report();
  awaited_.store(false, std::memory_order_release);
  return group_status::completed;
}

/// Ends a `wait` after a failure or a cancellation, and makes the group as new.
group_status task_group::report() {
  std::exception_ptr failure = core_.failure.take();
  core_.skipped.store(false, std::memory_order_relaxed);
  const bool unexplained = core_.scope.reset() && !failure;  // a `cancel` raced the last `wait`
  const bool own_doing = cancel_called_.exchange(false, std::memory_order_relaxed) || unexplained;
  awaited_.store(false, std::memory_order_release);

  const bool excused = own_doing || core_.is_unwinding();
  if (failure && !(excused && detail::is_cancellation(failure))) {
    std::rethrow_exception(std::move(failure));
  }
  if (!excused) detail::throw_cancelled();
  return group_status::cancelled;
}

void task_group::finish() {
  if (core_.is_unwinding()) {
    core_.scope.cancel();
    core_.join();
  } else {
    wait();
  }
}

}  // namespace tine
