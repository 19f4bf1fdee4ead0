// A way to run code while the stack unwinds.

#pragma once

#include <functional>
#include <utility>

namespace tine::test {

/// Calls a function from its destructor.
class cleanup_guard {
 public:
  explicit cleanup_guard(std::function<void()> action) : action_(std::move(action)) {}
  cleanup_guard(const cleanup_guard&) = delete;
  cleanup_guard& operator=(const cleanup_guard&) = delete;
  ~cleanup_guard() { action_(); }

 private:
  std::function<void()> action_;
};

}  // namespace tine::test
