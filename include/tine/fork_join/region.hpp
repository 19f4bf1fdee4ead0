#pragma once

#include <cstddef>
#include <optional>

#include "tine/export.hpp"
#include "tine/platform/first_failure.hpp"
#include "tine/platform/pinned.hpp"
#include "tine/scheduler/cancel_scope.hpp"
#include "tine/scheduler/context.hpp"
#include "tine/scheduler/lane.hpp"
#include "tine/scheduler/visit.hpp"

namespace tine::detail {

/// One call of a parallel algorithm. Together with `join`, this is all that algorithms know of the
/// scheduler: it puts the caller in a pool, and makes one failure stop all the rest.
class region : pinned {
 public:
  /// Throws `cancelled` inside a cancelled scope.
  TINE_API region();

  /// Tells code that was stolen from code that was not: a fork's second branch is in the same place
  /// as its join only if the joiner runs it.
  class place {
   public:
    [[nodiscard]] static place current() noexcept { return place(here.context); }
    friend bool operator==(place, place) = default;

   private:
    explicit place(const context* running) noexcept : running_(running) {}

    const context* running_;
  };

  /// Runs a piece of the user's code, unless the region has stopped. An exception stops it. Returns
  /// whether the piece ran to its end.
  template <class F>
  bool attempt(F&& piece) noexcept {
    if (is_stopped()) [[unlikely]]
      return false;
    try {
      static_cast<F&&>(piece)();
      return true;
    } catch (...) {
      fail();
      return false;
    }
  }

  /// Whether the caller is a thief, rather than the thread that made the region.
  [[nodiscard]] bool is_stolen_from() const noexcept { return place::current() != origin_; }

  [[nodiscard]] bool is_stopped() noexcept { return scope_.stop_requested(); }

  /// Call it when all the pieces have ended. Returns only if none failed or was skipped.
  void finish() {
    if (is_stopped()) [[unlikely]]
      rethrow();
  }

  /// The size of the pool.
  [[nodiscard]] std::size_t workers() const noexcept { return workers_; }

  /// Whether an idle worker could take an earlier fork of the calling thread's. If not, there is
  /// demand for another.
  [[nodiscard]] static bool has_spare_fork() noexcept { return here.lane->deque.may_have_items(); }

 private:
  TINE_API void fail() noexcept;
  [[noreturn]] TINE_API void rethrow();

  std::optional<visit> entered_;
  cancel_scope scope_;
  context_frame frame_;
  place origin_ = place::current();
  first_failure failure_;
  std::size_t workers_;
};

}  // namespace tine::detail
