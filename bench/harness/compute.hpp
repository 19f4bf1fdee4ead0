#pragma once

#include <chrono>

namespace bench {

/// Does as much arithmetic as takes `duration` on an undisturbed core. The amount is fixed, so time
/// that the thread spends preempted does not count as work done. The first call calibrates.
void compute_for(std::chrono::nanoseconds duration);

}  // namespace bench
