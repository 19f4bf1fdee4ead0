#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "tine/algorithms/index_range.hpp"
#include "tine/fork_join/join.hpp"
#include "tine/fork_join/region.hpp"

// How loops are cut up. All that has not started is in forks, so it can be stolen at any time.

namespace tine::detail {

/// Beyond this, a longer block saves nothing, and cancellation and balance only get coarser.
inline constexpr std::uint64_t longest_block = 4096;

/// The most iterations that are left unforked while nobody asks for work. Each worker gets enough
/// blocks that a cost crowded into a tenth of the range still spreads.
[[nodiscard]] inline std::uint64_t unforked_size(std::uint64_t size, std::size_t workers) noexcept {
  constexpr std::uint64_t blocks_per_worker = 16;
  return std::bit_ceil(std::min(size / (blocks_per_worker * workers), longest_block));
}

/// Calls `body(block)` on blocks that cover a loop.
template <std::invocable<block> Body>
class block_loop {
 public:
  block_loop(Body& body, std::uint64_t size, grain limit)
      : body_(body),
        shortest_(std::max<std::uint64_t>(limit.iterations(), 1)),
        longest_(limit.iterations() != 0 ? shortest_ : unforked_size(size, region_.workers())) {
    split({0, size});
    region_.finish();
  }

 private:
  [[gnu::noinline]] void split(block part) {
    if (part.size() <= shortest_ || (part.size() <= longest_ && region::has_spare_fork())) {
      region_.attempt([&] { body_(part); });
    } else if (!region_.is_stopped()) {
      const std::uint64_t middle = part.middle();
      tine::join([this, left = block{part.begin, middle}] { split(left); },
                 [this, right = block{middle, part.end}] { split(right); });
    }
  }

  region region_;
  Body& body_;
  std::uint64_t shortest_;
  std::uint64_t longest_;
};

template <std::invocable<block> Body>
void for_blocks(std::uint64_t size, grain limit, Body body) {
  if (size != 0) block_loop<Body>(body, size, limit);
}

/// Evaluates a binary tree over a loop: `leaf(block)` gives a `T`, and `merge(T&, T&&)` folds a
/// right-hand result into its left-hand neighbour. The tree's shape depends on `size` and
/// `leaf_size` alone, which is what makes results reproducible. Demand decides only which of its
/// nodes are forked.
template <class T, class Leaf, class Merge>
class block_tree {
 public:
  block_tree(Leaf& leaf, Merge& merge, std::uint64_t size, std::uint64_t leaf_size, bool fork_all)
      : leaf_(leaf),
        merge_(merge),
        leaf_size_(leaf_size),
        unforked_(fork_all ? 0 : unforked_size(size, region_.workers())),
        result_(evaluate({0, size})) {
    region_.finish();
  }

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `finish` has thrown if there is none
  [[nodiscard]] T take() { return std::move(*result_); }

 private:
  /// Gives nothing if the region has stopped.
  [[gnu::noinline]] std::optional<T> evaluate(block part) {
    std::optional<T> result;
    if (part.size() <= leaf_size_ || (part.size() <= unforked_ && region::has_spare_fork())) {
      region_.attempt([&] { result.emplace(evaluate_here(part)); });
    } else {
      region_.attempt([&] { evaluate_forked(part, result); });
    }
    return result;
  }

  void evaluate_forked(block part, std::optional<T>& result) {
    const std::uint64_t middle = part.middle();
    auto halves = tine::join([this, left = block{part.begin, middle}] { return evaluate(left); },
                             [this, right = block{middle, part.end}] { return evaluate(right); });
    auto& [left, right] = halves;
    if (!left || !right) return;
    merge_(*left, std::move(*right));
    result.emplace(std::move(*left));
  }

  T evaluate_here(block part) {
    if (part.size() <= leaf_size_) return leaf_(part);
    const std::uint64_t middle = part.middle();
    T left = evaluate_here({part.begin, middle});
    merge_(left, evaluate_here({middle, part.end}));
    return left;
  }

  region region_;
  Leaf& leaf_;
  Merge& merge_;
  std::uint64_t leaf_size_;
  std::uint64_t unforked_;
  std::optional<T> result_;
};

/// `size` is not zero. Without a grain there are about 128 leaves, or more to stay within
/// `longest_leaf`.
template <class T, class Leaf, class Merge>
[[nodiscard]] T reduce_blocks(std::uint64_t size, grain limit, std::uint64_t longest_leaf,
                              Leaf leaf, Merge merge) {
  constexpr std::uint64_t leaves = 128;
  const bool chosen = limit.iterations() != 0;
  const std::uint64_t leaf_size =
      chosen ? limit.iterations() : std::bit_ceil(std::min(size / leaves, longest_leaf));
  return block_tree<T, Leaf, Merge>(leaf, merge, size, leaf_size, chosen).take();
}

}  // namespace tine::detail
