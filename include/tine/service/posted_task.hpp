#pragma once

#include <utility>

#include "tine/export.hpp"
#include "tine/platform/pooled.hpp"
#include "tine/scheduler/task.hpp"

namespace tine::detail {

/// Gives the exception being handled to the current pool's `on_error`.
TINE_API void report_failure() noexcept;

/// A task with no future. It deletes itself.
template <class Call>
class posted_task final : public task, public pooled {
 public:
  template <class... From>
  explicit posted_task(std::in_place_t tag, From&&... parts)
      : task(nullptr), call_(tag, std::forward<From>(parts)...) {}

 private:
  void run() noexcept override {
    try {
      static_cast<void>(call_());
    } catch (...) {
      report_failure();
    }
    delete this;
  }

  Call call_;
};

}  // namespace tine::detail
