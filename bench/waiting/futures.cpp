// The cost of a future: Fibonacci numbers with a task at every level.

#include <oneapi/tbb/task_group.h>

#include <cstdint>

#include <tine/tine.hpp>

#include "harness/fibonacci.hpp"
#include "harness/harness.hpp"
#include "harness/tbb.hpp"
#include "waiting/rows.hpp"

namespace bench {
namespace {

std::int64_t fib_by_futures(int n) {
  if (n < 2) return opaque(n);
  tine::future<std::int64_t> x = tine::async([n] { return fib_by_futures(n - 1); });
  const std::int64_t y = fib_by_futures(n - 2);
  return x.get() + y;
}

std::int64_t fib_by_tbb_groups(int n) {
  if (n < 2) return opaque(n);
  std::int64_t x = 0;
  tbb::task_group group;
  group.run([&x, n] { x = fib_by_tbb_groups(n - 1); });
  const std::int64_t y = fib_by_tbb_groups(n - 2);
  group.wait();
  return x + y;
}

}  // namespace

void add_future_rows() {
  constexpr int n = 27;
  add_timings(
      "async_fib_27",
      {{"tine", expecting(fibonacci(n), [] { return tine::async(fib_by_futures, +n).get(); })},
       {"tbb", in_tbb_arena(expecting(fibonacci(n), [] { return fib_by_tbb_groups(n); }))}});
}

}  // namespace bench
