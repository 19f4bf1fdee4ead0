#pragma once

#include <cstdint>
#include <utility>

namespace bench {

/// The answer that the recursive versions are checked against.
[[nodiscard]] constexpr std::int64_t fibonacci(int n) {
  std::int64_t current = 0;
  std::int64_t next = 1;
  for (int i = 0; i < n; ++i) current = std::exchange(next, current + next);
  return current;
}

}  // namespace bench
