#pragma once

#include <boost/asio/execution/blocking.hpp>
#include <boost/asio/require.hpp>
#include <boost/asio/system_executor.hpp>
#include <memory>
#include <type_traits>
#include <utility>

#include "tine/asio/awaited_operation.hpp"
#include "tine/platform/bound_call.hpp"

namespace tine::detail {

/// An Asio executor that runs functions on the task that waits for an operation.
class step_executor {
  using blocking = boost::asio::execution::blocking_t;

 public:
  explicit step_executor(std::shared_ptr<awaited_operation> operation,
                         bool may_block = true) noexcept
      : operation_(std::move(operation)), may_block_(may_block) {}

  template <deferrable F>
  void execute(F&& function) const {
    submit(std::make_unique<step_for<std::decay_t<F>>>(std::forward<F>(function)));
  }

  [[nodiscard]] blocking query(blocking /*tag*/) const noexcept {
    return may_block_ ? blocking(blocking::possibly) : blocking(blocking::never);
  }
  [[nodiscard]] step_executor require(blocking::never_t /*tag*/) const noexcept {
    return step_executor(operation_, false);
  }

  friend bool operator==(const step_executor&, const step_executor&) noexcept = default;

 private:
  template <class F>
  class step_for final : public awaited_operation::step {
   public:
    explicit step_for(F function) : function_(std::move(function)) {}
    void run() override { std::move(function_)(); }

   private:
    F function_;
  };

  /// An operation may leave work behind, as Beast does with the handler of a cancelled timer. With
  /// no task to take it, that runs where Asio runs a handler that has no executor.
  void submit(std::unique_ptr<awaited_operation::step> added) const {
    if (operation_->hand_over(added)) return;
    if (may_block_) {
      added->run();
    } else {
      boost::asio::require(boost::asio::system_executor(), blocking::never)
          .execute([late = std::move(added)] { late->run(); });
    }
  }

  std::shared_ptr<awaited_operation> operation_;
  bool may_block_;
};

}  // namespace tine::detail
