#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace bench {

inline constexpr std::size_t longest = 10'000'000;

/// 1, 2, 4, 1, 2, 4...: small powers of two keep every result exact, in any order of addition.
template <class T>
std::span<const T> input(std::size_t n) {
  static const std::vector<T> values = [] {
    std::vector<T> all(longest);
    for (std::size_t i = 0; i < longest; ++i) all[i] = static_cast<T>(1U << (i % 3));
    return all;
  }();
  return std::span(values).first(n);
}

/// Where a part starts when [0, n) is cut as schedule(static) would cut it.
inline std::size_t part_start(std::size_t n, int part, int parts) {
  return n * static_cast<std::size_t>(part) / static_cast<std::size_t>(parts);
}

}  // namespace bench
