#pragma once

#include <chrono>

namespace tine::detail {

/// Measures the time for which one thread has a processor, in laps that may be very short.
class stopwatch {
 public:
  void restart() noexcept;

  /// The processor time since the last call on this object.
  [[nodiscard]] std::chrono::nanoseconds lap() noexcept;

 private:
  std::chrono::steady_clock::time_point last_{};
  std::chrono::nanoseconds off_processor_{};  // the steady clock's lead over the thread's own
};

}  // namespace tine::detail
