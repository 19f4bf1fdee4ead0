#pragma once

#include <cstdint>

/// Fibonacci numbers by double recursion, with a fork at every level.
namespace bench {

[[nodiscard]] std::int64_t tine_fib(int n);
[[nodiscard]] std::int64_t tbb_fib(int n);
[[nodiscard]] std::int64_t openmp_fib(int n);

}  // namespace bench
