#include "platform/cpu.hpp"

#include <sched.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace tine::detail {
namespace {

constexpr std::size_t most_cpus = 8192;  // that Linux supports
using cpu_mask = std::array<cpu_set_t, most_cpus / CPU_SETSIZE>;

}  // namespace

std::vector<std::size_t> available_cpus() {
  cpu_mask mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) return {0};
  std::vector<std::size_t> cpus;
  for (std::size_t cpu = 0; cpu < most_cpus; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

void pin_to_cpu(std::size_t cpu) {
  cpu_mask mask{};
  CPU_SET_S(cpu, sizeof mask, mask.data());
  if (sched_setaffinity(0, sizeof mask, mask.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "tine: cannot pin a worker");
  }
}

}  // namespace tine::detail
