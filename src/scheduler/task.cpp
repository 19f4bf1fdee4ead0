#include "tine/scheduler/task.hpp"

#include <optional>
#include <stop_token>

#include "scheduler/scheduler.hpp"
#include "scheduler/worker.hpp"
#include "tine/error.hpp"

namespace tine::detail {

void task::enqueue(scheduler& host, origin from) {
  host_ = &host;
  if (!host.accept(*this, from)) throw rejected("tine: the pool has been shut down");
}

bool task::withdraw() noexcept {
  if (!task_queue::claim(*this)) return false;
  // The pool cannot finish shutting down before this task is counted, but can right afterwards.
  const std::shared_ptr<scheduler> host = host_->shared_from_this();
  run();
  host->count_finished(host->withdrawn);
  return true;
}

bool task::run_on_caller() {
  worker* const caller = worker::current();
  if (caller == nullptr || here.lane != &caller->self || &caller->self.host != host_ ||
      queue_.load(std::memory_order_relaxed) == nullptr ||
      !caller->fibers().current().has_ample_stack()) {
    return false;
  }

  // The caller cannot react to its own cancellation while it runs the task, so pass that on.
  const auto pass_on = [scope = scope_] { scope->cancel(); };
  std::optional<std::stop_callback<decltype(pass_on)>> bridge;
  cancel_scope* const outer = current_scope();
  if (outer != nullptr && !scope_->inherits_from(*outer)) {
    bridge.emplace(outer->stop_token(), pass_on);
  }

  if (!task_queue::claim(*this)) return false;
  caller->run(*this);
  return true;
}

}  // namespace tine::detail
