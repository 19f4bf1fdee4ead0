#pragma once

#include <cstddef>
#include <vector>

namespace tine::detail {

/// The numbers of the processors that the calling thread may run on. There is at least one.
[[nodiscard]] std::vector<std::size_t> available_cpus();

/// Binds the calling thread to one processor. Throws `std::system_error` if the system refuses.
void pin_to_cpu(std::size_t cpu);

/// Tells the processor that this is a spin loop.
inline void cpu_relax() noexcept {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");  // `yield` does nothing on most cores
#endif
}

}  // namespace tine::detail
