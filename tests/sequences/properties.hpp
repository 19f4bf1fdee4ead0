// Property tests over random sequences.

#pragma once

#include <functional>

#include <tine/tine.hpp>

#include "sequences/inputs.hpp"
#include "support/any_input.hpp"

namespace tine::test {

/// Checks `property` in `pool`, on inputs of every shape and on grains small enough to take short
/// inputs down the parallel paths. RapidCheck shrinks a failure to a short input.
inline void for_any_items(tine::pool& pool,
                          const std::function<void(const items&, tine::grain)>& property) {
  for_any_input(pool, [&] {
    const auto form = static_cast<shape>(pick(0, static_cast<int>(all_shapes.size()) - 1));
    const int size = pick(0, 700);
    const auto seed = static_cast<unsigned>(pick(1, 1 << 30));
    const int grain = pick(0, 4);
    property(make_items(form, size, seed), grain == 0 ? tine::grain() : tine::grain(grain));
  });
}

}  // namespace tine::test
