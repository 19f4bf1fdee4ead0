#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include "tine/export.hpp"
#include "tine/platform/bound_call.hpp"
#include "tine/scheduler/visit.hpp"
#include "tine/service/pool_options.hpp"
#include "tine/service/posted_task.hpp"
#include "tine/waiting/task_state.hpp"

namespace tine {
namespace detail {
class pool_core;
}

/// What a pool has done since it started.
struct pool_stats {
  std::uint64_t steals = 0;  ///< Jobs that one thread took from another's deque.
};

/// A set of worker threads. Any thread may call any member, unless it says otherwise.
class TINE_API pool {
 public:
  /// Starts the workers. Throws `std::invalid_argument`, naming the option, if one is out of range,
  /// and `std::system_error` if a thread cannot be started.
  explicit pool(pool_options options = {});

  template <std::integral N>
  explicit pool(N workers) : pool(pool_options{.workers = workers}) {}

  pool(const pool&) = delete;
  pool& operator=(const pool&) = delete;

  /// Shuts down. If the pool's own task destroys it, that finishes after the task has ended.
  ~pool();

  /// Calls `function` now, on this thread, with this as the current pool. The caller counts as one
  /// of the workers meanwhile. Throws `rejected` after `shutdown`.
  template <std::invocable F>
  std::invoke_result_t<F> run(F&& function) {
    const detail::visit inside(detail::scheduler_of(*this));
    return detail::call_below(
        [&]() -> std::invoke_result_t<F> { return std::invoke(std::forward<F>(function)); });
  }

  /// Queues `function(arguments...)`, on copies of both, and returns its future. Tasks start in the
  /// order of submission. Throws `rejected` after `shutdown`.
  template <class F, class... Args>
    requires deferrable<F, Args...>
  detail::future_for<F, Args...> submit(F&& function, Args&&... arguments) {
    return detail::launch(detail::scheduler_of(*this), detail::task::origin::submitted, nullptr,
                          std::forward<F>(function), std::forward<Args>(arguments)...);
  }

  /// As `submit`, without a future. An exception goes to `pool_options::on_error`.
  template <class F, class... Args>
    requires deferrable<F, Args...>
  void post(F&& function, Args&&... arguments) {
    auto posted = std::make_unique<detail::posted_task<detail::bound_call_for<F, Args...>>>(
        std::in_place, std::forward<F>(function), std::forward<Args>(arguments)...);
    posted->enqueue(detail::scheduler_of(*this), detail::task::origin::submitted);
    [[maybe_unused]] const detail::task* const owns_itself = posted.release();
  }

  /// The number of workers.
  [[nodiscard]] std::size_t size() const noexcept;

  [[nodiscard]] pool_stats stats() const;

  /// Waits until no submitted task is queued, running or suspended. Throws `std::logic_error` if
  /// called from inside this pool, where it could never return.
  void wait_idle();

  /// Refuses new work from outside, waits for all that was accepted and all that this work adds,
  /// and ends the threads. Further calls do nothing. Throws `std::logic_error` from inside the
  /// pool.
  void shutdown();

 private:
  friend detail::scheduler& detail::scheduler_of(pool& owner) noexcept;

  explicit pool(std::shared_ptr<detail::pool_core> core) noexcept;

  std::shared_ptr<detail::pool_core> core_;
};

/// The pool of code that runs in no other. It starts on first use and is never destroyed, so the
/// process does not wait for its tasks before it exits.
[[nodiscard]] TINE_API pool& default_pool();

/// Starts the default pool with `options`. Throws as `pool`'s constructor does, and
/// `std::logic_error` if the default pool has started already.
TINE_API void configure_default_pool(pool_options options);

/// The pool that the caller is running in, or else the default pool.
[[nodiscard]] TINE_API pool& current_pool();

/// As `current_pool().submit`, except that cancelling the caller's scope cancels the task too, and
/// that tasks started by different workers have no order among them.
template <class F, class... Args>
  requires deferrable<F, Args...>
detail::future_for<F, Args...> async(F&& function, Args&&... arguments) {
  return detail::launch(detail::current_scheduler(), detail::task::origin::spawned,
                        detail::current_scope(), std::forward<F>(function),
                        std::forward<Args>(arguments)...);
}

}  // namespace tine
