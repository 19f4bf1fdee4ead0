#include "tine/error.hpp"

#include <string>

namespace tine {
namespace {

std::string explain(rejection why) {
  switch (why) {
    case rejection::shut_down:
      return "tine: the pool has been shut down";
    case rejection::queue_full:
      return "tine: the pool's queue is full";
    case rejection::rate_limited:
      return "tine: the pool's rate limit has been reached";
    case rejection::filtered:
      return "tine: the pool's filter refused the task";
    case rejection::discarded:
      break;
  }
  return "tine: the task was discarded from a full queue";
}

}  // namespace

rejected::rejected(rejection why, std::string_view detail)
    : error(detail.empty() ? explain(why) : explain(why).append(": ").append(detail)),
      reason_(why) {}

cancelled::cancelled() : error("tine: the work was cancelled") {}

timed_out::timed_out() : error("tine: the work timed out") {}

bool detail::is_cancellation(const std::exception_ptr& failure) noexcept {
  try {
    std::rethrow_exception(failure);
  } catch (const cancelled&) {
    return true;
  } catch (...) {
    return false;
  }
}

}  // namespace tine
