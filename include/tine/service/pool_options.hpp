#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <limits>
#include <utility>

namespace tine {

/// The most workers that a pool can have.
inline constexpr std::size_t max_workers = 4096;

/// A number of workers, from any integer type. It keeps the sign, so that a pool can refuse a
/// negative count by name instead of seeing a huge one.
class worker_count {
 public:
  constexpr worker_count() noexcept = default;

  template <std::integral N>
  constexpr worker_count(N count) noexcept  // NOLINT(google-explicit-constructor): it is a number
      : count_(std::cmp_less(+count, most) ? static_cast<std::int64_t>(+count) : most) {}

  [[nodiscard]] constexpr std::int64_t value() const noexcept { return count_; }

  friend constexpr bool operator==(worker_count, worker_count) = default;

 private:
  static constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();

  std::int64_t count_ = 0;
};

/// How to set a pool up. Name the fields that you set: `{.workers = 4}`.
struct pool_options {
  /// From 1 to `max_workers`, or 0 for one per processor that the calling thread may use.
  worker_count workers = 0;

  /// The stack that each task has, from 64 KiB to 1 GiB. Only the pages that it touches use memory.
  std::size_t stack_size = std::size_t{8} << 20U;

  /// Gets each exception that escapes a task started by `post`, on that task's worker, so possibly
  /// on several at once. By default a line goes to standard error.
  std::function<void(std::exception_ptr)> on_error{};
};

}  // namespace tine
