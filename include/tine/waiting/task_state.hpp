#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "tine/error.hpp"
#include "tine/platform/bound_call.hpp"
#include "tine/platform/box.hpp"
#include "tine/scheduler/task.hpp"
#include "tine/waiting/future.hpp"

namespace tine::detail {

template <class F, class... Args>
using future_for = future<future_value<typename bound_call_for<F, Args...>::result>>;

/// A task and its future's state, in one allocation that the two of them own.
template <class Call, class T = future_value<typename Call::result>>
class task_state final : public future_state<T>, public task {
 public:
  template <class... From>
  explicit task_state(std::in_place_t tag, From&&... parts)
      : future_state<T>(2),
        task(&own_scope_),
        call_(std::in_place, tag, std::forward<From>(parts)...) {}

  /// Queues `state` inside the cancellation scope `parent`, which may be null.
  static future<T> launch(std::unique_ptr<task_state> state, scheduler& host, origin from,
                          cancel_scope* parent) {
    state->own_scope_.inherit(parent);
    state->enqueue(host, from);
    return future<T>(ref_ptr<future_state<T>>::adopt(state.release()));
  }

  void cancel() noexcept override {
    if (this->is_ready()) return;
    own_scope_.cancel();
    withdraw();
  }

 private:
  void run() noexcept override {
    try {
      if (own_scope_.stop_requested()) throw_cancelled();
      this->value.emplace(box<non_void<T>>{call(*call_)});  // NOLINT(*-unchecked-optional-access)
    } catch (...) {
      this->failure = std::current_exception();
    }
    call_.reset();
    own_scope_.end();
    this->publish();
    this->release();
  }

  [[nodiscard]] bool runs_code() const noexcept override { return true; }
  bool run_here() override { return task::run_on_caller(); }

  cancel_scope own_scope_{nullptr};
  std::optional<Call> call_;
};

/// Queues `function(arguments...)` in `host`, or throws `rejected`.
template <class F, class... Args>
future_for<F, Args...> launch(scheduler& host, task::origin from, cancel_scope* parent,
                              F&& function, Args&&... arguments) {
  using state = task_state<bound_call_for<F, Args...>>;
  return state::launch(std::make_unique<state>(std::in_place, std::forward<F>(function),
                                               std::forward<Args>(arguments)...),
                       host, from, parent);
}

}  // namespace tine::detail
