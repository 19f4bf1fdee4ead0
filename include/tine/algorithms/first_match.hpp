#pragma once

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstdint>

#include "tine/algorithms/block.hpp"
#include "tine/algorithms/block_loop.hpp"
#include "tine/algorithms/grain.hpp"

namespace tine::detail {

/// The first offset in `part` that passes `test`, or else `part.end`.
template <std::predicate<std::uint64_t> Test>
[[nodiscard]] std::uint64_t first_match_serially(block part, const Test& test) {
#pragma GCC unroll 8
  for (std::uint64_t offset = part.begin; offset != part.end; ++offset) {
    if (test(offset)) return offset;
  }
  return part.end;
}

/// Lowers `best` to the first match in `part`, and gives up soon after another thread finds an
/// earlier one. Relaxed, since only the number is shared, and the end of the loop publishes it.
template <std::predicate<std::uint64_t> Test>
void offer_first_match(block part, Test test, std::atomic<std::uint64_t>& best) {
  constexpr std::uint64_t stretch = 256;
  while (part.size() != 0 && part.begin < best.load(std::memory_order_relaxed)) {
    const std::uint64_t end = part.begin + std::min(stretch, part.size());
    part.begin = detail::first_match_serially({part.begin, end}, test);
    if (part.begin == end) continue;
    std::uint64_t known = best.load(std::memory_order_relaxed);
    while (part.begin < known &&
           !best.compare_exchange_weak(known, part.begin, std::memory_order_relaxed)) {
    }
    return;
  }
}

/// As `first_match_serially`, in parallel.
///
/// One loop over everything would send the thieves far beyond an early match. So it searches one
/// window after another, each a quarter of what lies behind it, which bounds the wasted work.
template <std::predicate<std::uint64_t> Test>
[[nodiscard]] std::uint64_t first_match(block whole, const Test& test, grain limit) {
  constexpr std::uint64_t shortest_window = 8 * longest_block;
  std::atomic<std::uint64_t> best{whole.end};
  for (block rest = whole; rest.begin < best.load(std::memory_order_relaxed);) {
    const std::uint64_t window = std::min(rest.size(), std::max(shortest_window, rest.begin / 4));
    detail::for_blocks(window, limit, [&, start = rest.begin](block part) {
      detail::offer_first_match({start + part.begin, start + part.end}, test, best);
    });
    rest.begin += window;
  }
  return best.load(std::memory_order_relaxed);
}

}  // namespace tine::detail
