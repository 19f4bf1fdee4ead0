#include "platform/cpu.hpp"

#include <sched.h>

#include <algorithm>
#include <array>

namespace tine::detail {

std::size_t available_cpus() noexcept {
  std::array<cpu_set_t, 8> mask{};  // 8,192 processors, the most that Linux supports
  sched_getaffinity(0, sizeof mask, mask.data());
  return static_cast<std::size_t>(std::max(1, CPU_COUNT_S(sizeof mask, mask.data())));
}

}  // namespace tine::detail
