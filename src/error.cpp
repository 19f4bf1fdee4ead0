#include "tine/error.hpp"

#include <string>

namespace tine {
namespace {

const char* explain(rejection why) noexcept {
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

error::error(literal message) : std::runtime_error(""), literal_(message.text) {}

const char* error::what() const noexcept {
  return literal_ != nullptr ? literal_ : std::runtime_error::what();
}

rejected::rejected(rejection why) : error(literal{explain(why)}), reason_(why) {}

rejected::rejected(rejection why, std::string_view detail)
    : error(std::string(explain(why)).append(detail.empty() ? "" : ": ").append(detail)),
      reason_(why) {}

cancelled::cancelled() : error(literal{"tine: the work was cancelled"}) {}

timed_out::timed_out() : error(literal{"tine: the work timed out"}) {}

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
