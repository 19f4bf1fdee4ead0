#pragma once

#include <exception>
#include <stdexcept>

#include "tine/export.hpp"

namespace tine {

/// The base of tine's own errors. Thrown as itself when the system has no stack left for a wait.
class TINE_API error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A pool refused the work, which has not run. `what()` gives the reason.
class TINE_API rejected : public error {
 public:
  using error::error;
};

/// Work was skipped or a wait was ended, because a scope around it was cancelled.
class TINE_API cancelled : public error {
 public:
  using error::error;
  cancelled();
};

/// Work was cancelled because its time ran out.
class TINE_API timed_out : public error {
 public:
  using error::error;
  timed_out();
};

namespace detail {

/// Whether `failure` holds a `cancelled`, which any real exception outranks.
[[nodiscard]] TINE_API bool is_cancellation(const std::exception_ptr& failure) noexcept;

}  // namespace detail
}  // namespace tine
