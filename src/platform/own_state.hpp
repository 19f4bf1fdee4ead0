#pragma once

#include <cxxabi.h>

#include <cerrno>
#include <cstring>

#include "tine/platform/fp_mode.hpp"
#include "tine/platform/pinned.hpp"

namespace tine::detail {

/// Sets aside what the language keeps per thread but tine promises per task: `errno`, and the
/// exceptions in flight or being handled. Both come back when this object ends.
class own_state : pinned {
 public:
  own_state() noexcept {
    const exceptions none{};
    std::memcpy(&exceptions_, live_, sizeof exceptions_);
    std::memcpy(live_, &none, sizeof none);
  }

  ~own_state() {
    std::memcpy(live_, &exceptions_, sizeof exceptions_);
    errno = errno_;
  }

 private:
  /// `__cxa_eh_globals`, as the Itanium C++ ABI lays it out.
  struct exceptions {
    void* caught;
    unsigned uncaught;
  };

  int errno_ = errno;
  void* live_ = abi::__cxa_get_globals();
  exceptions exceptions_{};
};

/// Puts the thread in a floating-point mode for this object's lifetime.
class fp_override : pinned {
 public:
  explicit fp_override(fp_mode wanted) noexcept {
    if (wanted != outer_) wanted.apply();
  }

  ~fp_override() {
    if (fp_mode::current() != outer_) outer_.apply();
  }

 private:
  fp_mode outer_ = fp_mode::current();
};

}  // namespace tine::detail
