#include "platform/process.hpp"

#include <pthread.h>
#include <unwind.h>

#include <cstdlib>

#include "platform/os_atomics.hpp"

namespace tine::detail {

constinit std::uint32_t fork_depth = 0;

namespace {

// Before every ordinary static constructor, which may use tine and then fork.
[[gnu::constructor(101)]] void count_forks() noexcept {
  pthread_atfork(nullptr, nullptr, [] { ++fork_depth; });
}

}  // namespace

fork_hook::fork_hook(void (*in_child)()) noexcept { pthread_atfork(nullptr, nullptr, in_child); }

void process_lock::lock() noexcept {
  const std::uint32_t held_here = fork_depth + 1;
  while (holder_.exchange(held_here, std::memory_order_acquire) == held_here) {
    os_atomics::futex_wait(holder_, held_here);
  }
}

void process_lock::unlock() noexcept {
  holder_.store(0, std::memory_order_release);
  os_atomics::futex_wake(holder_);
}

// An `atexit` handler cannot tell: it runs after the destructors of the statics made after it.
bool is_called_by_exit() noexcept {
  const auto look = [](_Unwind_Context* frame, void* found) {
    if (_Unwind_GetRegionStart(frame) != reinterpret_cast<std::uintptr_t>(&std::exit)) {
      return _URC_NO_REASON;
    }
    *static_cast<bool*>(found) = true;
    return _URC_END_OF_STACK;
  };
  bool found = false;
  _Unwind_Backtrace(look, &found);
  return found;
}

}  // namespace tine::detail
