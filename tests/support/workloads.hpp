// Small fork-join programs that several tests run.

#pragma once

#include <functional>

#include <tine/tine.hpp>

namespace tine::test {

/// The `n`th Fibonacci number, with a fork in every call.
[[nodiscard]] inline long fib(int n) {
  if (n < 2) return n;
  const auto [a, b] = tine::join([n] { return fib(n - 1); }, [n] { return fib(n - 2); });
  return a + b;
}

/// Calls `leaf` once in each of `count` branches of a balanced tree of joins.
inline void fork_leaves(int count, const std::function<void()>& leaf) {
  if (count == 1) {
    leaf();
    return;
  }
  tine::join([&] { fork_leaves(count / 2, leaf); }, [&] { fork_leaves(count - count / 2, leaf); });
}

}  // namespace tine::test
