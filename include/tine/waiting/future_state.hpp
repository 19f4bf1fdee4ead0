#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

#include "tine/export.hpp"
#include "tine/platform/box.hpp"
#include "tine/platform/pinned.hpp"
#include "tine/platform/pooled.hpp"
#include "tine/platform/spin_lock.hpp"
#include "tine/scheduler/wait_queue.hpp"

namespace tine::detail {

/// What a future shares with whatever produces its result, whatever the result's type.
class TINE_API future_core : public pooled, pinned {
 public:
  virtual ~future_core() = default;

  void retain() noexcept { owners_.fetch_add(1, std::memory_order_relaxed); }

  void release() noexcept {
    if (owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

  [[nodiscard]] bool is_ready() const noexcept { return ready_.load(std::memory_order_acquire); }

  /// For the result's only reader: waits until it is ready. In a cancelled scope it has the
  /// producer end first, since that may refer to the caller's frame, and then throws `cancelled`,
  /// unless the result is a real exception.
  void wait();

  /// Waits without affecting the producer. Returns whether the result is ready; throws `cancelled`.
  [[nodiscard]] bool wait_until(deadline until);

  /// Asks the producer to give up. The result becomes `cancelled`, unless it is too late.
  virtual void cancel() noexcept = 0;

 protected:
  explicit future_core(std::uint32_t owners) noexcept : owners_(owners) {}

  /// Whether the producer runs the user's code, and so must be awaited after `cancel`.
  [[nodiscard]] virtual bool runs_code() const noexcept = 0;

  /// Produces the result on the calling thread, if that is possible. Returns whether it did.
  virtual bool run_here() { return false; }

  /// Makes the result, which the caller has stored, visible. Call it once.
  void publish() noexcept;

  std::exception_ptr failure;

 private:
  template <class How>
  wake_reason block(How how);

  std::atomic<std::uint32_t> owners_;
  std::atomic<bool> ready_{false};
  spin_lock lock_;
  wait_queue waiters_;
};

template <class T>
class future_state : public future_core {
 public:
  /// Moves the ready result out, or throws it.
  T take() {
    if (failure) std::rethrow_exception(std::exchange(failure, nullptr));
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a result is one or the other
    if constexpr (!std::is_void_v<T>) return value->take();
  }

 protected:
  using future_core::future_core;

  std::optional<box<non_void<T>>> value;
};

}  // namespace tine::detail
