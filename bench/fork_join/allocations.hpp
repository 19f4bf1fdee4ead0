#pragma once

#include <cstdint>
#include <functional>

namespace bench {

/// Calls `work`, and returns how often any thread called operator new meanwhile.
[[nodiscard]] std::int64_t count_allocations(const std::function<void()>& work);

}  // namespace bench
