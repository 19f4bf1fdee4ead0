#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>

#include "tine/algorithms/block.hpp"
#include "tine/algorithms/grain.hpp"
#include "tine/fork_join/join.hpp"
#include "tine/fork_join/region.hpp"

namespace tine::detail {

/// Calls `body(block)` on blocks that cover a loop. All that has not started is in a fork, so it
/// can be stolen at any time.
///
/// The loop is halved down to runs of a few blocks, which gives thieves large parts to take. A run
/// is then walked a block at a time, with the rest of it forked, which is cheaper than halving.
template <std::invocable<block> Body>
class block_loop {
 public:
  block_loop(Body& body, std::uint64_t size, grain limit, std::uint64_t longest)
      : body_(body),
        size_(size),
        is_adaptive_(limit.iterations() == 0),
        unit_(is_adaptive_ ? unforked_size(size, region_.workers(), longest) : limit.iterations()) {
    cover({0, size});
    region_.finish();
  }

 private:
  static constexpr std::uint64_t blocks_per_run = 8;

  void cover(block part) { part.size() / blocks_per_run > unit_ ? halve(part) : walk(part); }

  [[gnu::noinline]] void halve(block part) {
    if (region_.is_stopped()) return;
    const std::uint64_t middle = part.middle(unit_);
    tine::join([this, left = block{part.begin, middle}] { cover(left); },
               [this, right = block{middle, part.end}] { cover(right); });
  }

  [[gnu::noinline]] void walk(block part) {
    const region::place own = region::place::current();
    for (std::uint64_t step = next_step(part); step < part.size(); step = next_step(part)) {
      const block first{part.begin, part.begin + step};
      part.begin = first.end;
      const auto [went_on, stolen] = tine::join([this, first] { return run(first); },
                                                [this, part, own] {
                                                  if (own == region::place::current()) return false;
                                                  take_over(part);
                                                  return true;
                                                });
      if (stolen || !went_on) return;
    }
    run(part);
  }

  /// A thief leaves half for the thread that it robbed, which would otherwise take it all back.
  [[gnu::noinline]] void take_over(block part) { part.size() > unit_ ? halve(part) : walk(part); }

  /// Blocks shrink while thieves have taken everything else. The first theft takes the end of the
  /// loop, so a caller that gets there itself has had none.
  [[nodiscard]] std::uint64_t next_step(block part) const noexcept {
    const bool in_demand = is_adaptive_ && (part.end != size_ || region_.is_stolen_from()) &&
                           !region::has_spare_fork();
    return in_demand ? std::clamp<std::uint64_t>(part.size() / 2, 1, unit_) : unit_;
  }

  bool run(block part) noexcept {
    return region_.attempt([&] { body_(part); });
  }

  region region_;
  Body& body_;
  std::uint64_t size_;
  bool is_adaptive_;
  std::uint64_t unit_;
};

/// Without a grain, no block is longer than `longest`, rounded up to a power of two.
template <std::invocable<block> Body>
void for_blocks(std::uint64_t size, grain limit, Body body, std::uint64_t longest = longest_block) {
  if (size != 0) block_loop<Body>(body, size, limit, longest);
}

}  // namespace tine::detail
