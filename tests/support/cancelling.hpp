// Ways to be cancelled at a known point.

#pragma once

#include <chrono>
#include <stop_token>
#include <utility>

#include <tine/tine.hpp>

namespace tine::test {

/// Ends only by throwing `cancelled`.
inline void sleep_until_cancelled() { this_task::sleep_for(std::chrono::hours::max()); }

/// Returns normally once the caller's scope has been cancelled.
inline void outlast_cancellation() {
  try {
    sleep_until_cancelled();
  } catch (const cancelled&) {
    return;
  }
}

/// Calls `function` in a scope that has been cancelled already.
template <class Function>
decltype(auto) in_cancelled_scope(Function function) {
  std::stop_source source;
  source.request_stop();
  return with_stop_token(source.get_token(), std::move(function));
}

}  // namespace tine::test
