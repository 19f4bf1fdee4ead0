#include "adapters/c_errors.hpp"

#include <cstdlib>
#include <cstring>
#include <new>
#include <stdexcept>
#include <string>
#include <utility>

#include "platform/thread.hpp"
#include "tine/error.hpp"

namespace tine::detail {
namespace {

class callback_failure : public std::runtime_error {
 public:
  callback_failure(int result, const std::string& message) : runtime_error(message), code(result) {}

  int code;
};

// Not a `std::string`, whose destructor would run before the static destructors that may need it.
constinit thread_local char* last_message = nullptr;
constinit thread_local int last_code = TINE_OK;

void free_last_message(void* /*unused*/) noexcept {
  std::free(std::exchange(last_message, nullptr));
  last_code = TINE_OK;
}

}  // namespace

int fail_with(int code, const char* message) noexcept {
  static constinit exit_hook cleaner(free_last_message);
  char* const copy = cleaner.request(&last_code) ? strdup(message) : nullptr;
  std::free(std::exchange(last_message, copy));
  last_code = code;
  return code;
}

int code_of_current_exception() noexcept {
  try {
    throw;
  } catch (const callback_failure& failure) {
    return fail_with(failure.code, failure.what());
  } catch (const rejected& failure) {
    return fail_with(TINE_REJECTED, failure.what());
  } catch (const cancelled& failure) {
    return fail_with(TINE_CANCELLED, failure.what());
  } catch (const std::invalid_argument& failure) {
    return fail_with(TINE_INVALID_ARGUMENT, failure.what());
  } catch (const std::logic_error& failure) {
    return fail_with(TINE_INVALID_CALL, failure.what());
  } catch (const std::bad_alloc&) {
    return fail_with(TINE_OUT_OF_MEMORY, "tine: out of memory");
  } catch (const std::exception& failure) {
    return fail_with(TINE_SYSTEM_ERROR, failure.what());
  } catch (...) {
    return fail_with(TINE_EXCEPTION, "tine: a callback threw an exception of an unknown type");
  }
}

void throw_callback_result(int code) {
  if (code == TINE_CANCELLED) throw cancelled();
  if (code == last_code) throw callback_failure(code, tine_last_error());  // it is passing that on
  throw callback_failure(code, "tine: a callback returned " + std::to_string(code));
}

void rethrow_from_callback() {
  try {
    throw;
  } catch (const cancelled&) {
    throw;
  } catch (const std::exception& thrown) {
    throw callback_failure(TINE_EXCEPTION, std::string("tine: a callback threw: ") + thrown.what());
  }
}

}  // namespace tine::detail

const char* tine_last_error() {
  if (tine::detail::last_message != nullptr) return tine::detail::last_message;
  return tine::detail::last_code == TINE_OK ? "" : "tine: there was no memory for the message";
}
