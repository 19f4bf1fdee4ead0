#pragma once

// Between the C interface's result codes and the exceptions that the runtime carries.

#include <concepts>

#include "tine/tine.h"

namespace tine::detail {

/// The code for the exception being handled, whose text becomes `tine_last_error`.
[[nodiscard]] int code_of_current_exception() noexcept;

/// Returns `code`, having made `message` the `tine_last_error`.
int fail_with(int code, const char* message) noexcept;

/// Each throws what will turn into the result for that callback.
[[noreturn]] void throw_callback_result(int code);
[[noreturn]] void rethrow_from_callback();

/// The body of a C function.
template <std::invocable Body>
int result_of_calling(Body body) noexcept {
  try {
    body();
    return TINE_OK;
  } catch (...) {
    return code_of_current_exception();
  }
}

/// Calls a C program's callback, and throws if it fails.
template <class... Arguments>
void call_back(int (*function)(Arguments...), Arguments... arguments) {
  int code = TINE_OK;
  try {
    code = function(arguments...);
  } catch (...) {
    rethrow_from_callback();
  }
  if (code != TINE_OK) throw_callback_result(code);
}

}  // namespace tine::detail
