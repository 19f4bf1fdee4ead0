#include "tine/error.hpp"

namespace tine {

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
