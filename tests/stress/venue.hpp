#pragma once

#include <array>
#include <cstddef>

#include <tine/tine.hpp>

namespace tine::test {

/// What all the programs of a round share.
struct venue : detail::pinned {
  venue(const pool_options& first, const pool_options& second)
      : pools{pool(first), pool(second)},
        most_workers(static_cast<std::size_t>(first.workers.value()) + 2) {
    current = this;
  }

  /// One round runs at a time.
  static inline venue* current = nullptr;

  std::array<pool, 2> pools;
  std::size_t most_workers;  ///< That a program may resize a pool to.

  // Each lock guards the number beside it: the id of the node that holds it, or 0.
  tine::mutex mutex;
  int mutex_holder = 0;
  tine::shared_mutex shared_mutex;
  int writer = 0;
  binary_semaphore semaphore{1};
  int permit_holder = 0;

  actor<int> clerk{0, {.host = pools.data(), .mailbox_capacity = 2}};
};

}  // namespace tine::test
