#pragma once

#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_group.h>

#include <atomic>
#include <cstdint>

#include "adapters/results.hpp"
#include "harness/tbb.hpp"

namespace bench {

struct tbb_adapter {
  static constexpr const char* name = "tbb";

  template <class Root>
  static void enter(const Root& root) {
    tbb_arena().execute(root);
  }

  template <class Left, class Right>
  static results<Left, Right> join(Left left, Right right) {
    results<Left, Right> both;
    tbb::parallel_invoke([&] { both.first = left(); }, [&] { both.second = right(); });
    return both;
  }

  template <class Term>
  static std::int64_t sum(int count, const Term& term) {
    if (count == 1) return term(0);
    std::atomic<std::int64_t> others = 0;
    std::int64_t own = 0;
    tbb::task_group group;
    for (int i = 1; i < count; ++i) group.run([&, i] { others += term(i); });
    group.run_and_wait([&] { own = term(0); });
    return own + others;
  }
};

}  // namespace bench
