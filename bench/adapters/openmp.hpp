#pragma once

#include <atomic>
#include <cstdint>

#include "adapters/results.hpp"
#include "harness/harness.hpp"

namespace bench {

struct openmp_adapter {
  static constexpr const char* name = "openmp";

  template <class Root>
  static void enter(const Root& root) {
#pragma omp parallel default(none) shared(root) num_threads(threads())
#pragma omp single
    root();
  }

  template <class Left, class Right>
  static results<Left, Right> join(Left left, Right right) {
    results<Left, Right> both;
#pragma omp task default(none) shared(both, right)
    both.second = right();
    both.first = left();
#pragma omp taskwait
    return both;
  }

  template <class Term>
  static std::int64_t sum(int count, const Term& term) {
    if (count == 1) return term(0);
    std::atomic<std::int64_t> others = 0;
    for (int i = 1; i < count; ++i) {
#pragma omp task default(none) shared(others, term) firstprivate(i)
      others += term(i);
    }
    const std::int64_t own = term(0);
#pragma omp taskwait
    return own + others;
  }
};

}  // namespace bench
