#pragma once

#include <cstdint>

#include "adapters/results.hpp"

/// An adapter lets one recursive algorithm run on each runtime, in that runtime's own idiom.
namespace bench {

/// Plain calls. The other adapters have the same members, and may run the calls in parallel.
struct serial_adapter {
  static constexpr const char* name = "serial";

  /// Calls `root()`, inside which the two below may be called.
  template <class Root>
  static void enter(const Root& root) {
    root();
  }

  /// Calls both, and returns their results.
  template <class Left, class Right>
  static results<Left, Right> join(Left left, Right right) {
    return {left(), right()};
  }

  /// The sum of `term(i)` for each `i` in [0, count). `count` is positive.
  template <class Term>
  static std::int64_t sum(int count, const Term& term) {
    std::int64_t total = 0;
    for (int i = 0; i < count; ++i) total += term(i);
    return total;
  }
};

}  // namespace bench
