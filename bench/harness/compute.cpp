#include "harness/compute.hpp"

#include <algorithm>
#include <cstdint>

#include "harness/harness.hpp"

namespace bench {
namespace {

// Each step needs the one before, so the processor cannot overlap them.
[[gnu::noinline]] void take_steps(std::int64_t count) {
  std::uint64_t value = 1;
  for (std::int64_t step = 0; step < count; ++step) value = opaque(value * value + 1);
}

std::chrono::duration<double> time_per_step() {
  constexpr std::int64_t steps = 100'000;
  auto fastest = std::chrono::duration<double>::max();
  for (int trial = 0; trial < 50; ++trial) {
    const auto start = std::chrono::steady_clock::now();
    take_steps(steps);
    fastest = std::min<decltype(fastest)>(fastest, std::chrono::steady_clock::now() - start);
  }
  return fastest / steps;
}

}  // namespace

void compute_for(std::chrono::nanoseconds duration) {
  static const std::chrono::duration<double> step = time_per_step();
  take_steps(static_cast<std::int64_t>(duration / step));
}

}  // namespace bench
