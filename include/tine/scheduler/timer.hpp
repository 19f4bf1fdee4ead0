#pragma once

#include <atomic>
#include <chrono>

#include "tine/export.hpp"
#include "tine/platform/pinned.hpp"

namespace tine::detail {

using deadline = std::chrono::steady_clock::time_point;

inline constexpr deadline never = deadline::max();

/// The moment `delay` from now, rounded up. It saturates: a negative delay is now, a huge one
/// never.
template <class Rep, class Period>
[[nodiscard]] deadline deadline_after(std::chrono::duration<Rep, Period> delay) noexcept {
  using exact = std::chrono::duration<long double, deadline::period>;
  const deadline now = deadline::clock::now();
  const exact wanted = delay;
  if (!(wanted > exact::zero())) return now;
  if (wanted >= exact(never - now) / 2) return never;
  return now + std::chrono::ceil<deadline::duration>(wanted);
}

/// `moment` on the steady clock. Later changes to `Clock` do not move it.
template <class Clock, class Duration>
[[nodiscard]] deadline deadline_at(std::chrono::time_point<Clock, Duration> moment) {
  using exact = std::chrono::duration<long double, deadline::period>;
  return deadline_after(exact(moment.time_since_epoch()) - exact(Clock::now().time_since_epoch()));
}

/// Calls a function at a deadline, on the one timer thread, which starts on first use.
class timer : pinned {
 public:
  using callback = void (*)(void* argument) noexcept;

  timer() = default;

  /// Once this returns the callback has finished or will never run. Not for the callback to call.
  ~timer() {
    if (pending_.load(std::memory_order_acquire)) disarm();
  }

  /// Call it at most once. `fire` must be brief, since it delays every other timer. Throws if the
  /// timer thread cannot be started.
  TINE_API void arm(deadline when, callback fire, void* argument);

 private:
  friend class timer_thread;

  TINE_API void disarm() noexcept;

  deadline when_;
  callback fire_ = nullptr;
  void* argument_ = nullptr;
  std::atomic<bool> pending_{false};
};

}  // namespace tine::detail
