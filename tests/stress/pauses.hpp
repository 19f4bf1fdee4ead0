// Decides which atomic operations pause; see pausing_atomics.hpp.

#pragma once

#include <cstdint>

namespace tine::test {

/// From now on a thread pauses about once in `rarity` times at a place in the code that is new to
/// it, and less often the more it goes there. So rare paths are held up as much as hot ones. With
/// 0, nothing pauses.
void set_pause_rarity(unsigned rarity) noexcept;

[[nodiscard]] std::uint64_t pauses_so_far() noexcept;

}  // namespace tine::test
