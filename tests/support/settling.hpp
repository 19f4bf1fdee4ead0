// Ways to have tasks wait before a test goes on.

#pragma once

#include <sys/types.h>

#include <utility>
#include <vector>

#include <tine/tine.hpp>

#include "support/threads.hpp"

namespace tine::test {

/// Watches a pool, which must be idle when this is made.
class settler {
 public:
  explicit settler(tine::pool& pool) : pool_(pool), threads_(worker_threads(pool)) {}

  /// Returns once every task has ended or is waiting.
  void settle() const { wait_until_all_asleep(threads_); }

  /// Submits `function`, and returns once it has ended or is waiting.
  template <class Function>
  [[nodiscard]] auto start(Function function) const {
    auto result = pool_.submit(std::move(function));
    settle();
    return result;
  }

 private:
  tine::pool& pool_;
  std::vector<pid_t> threads_;
};

}  // namespace tine::test
