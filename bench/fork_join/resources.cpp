// What fork-join costs besides time: allocations, memory, and CPU once the work is done.

#include <chrono>
#include <cstdint>
#include <new>
#include <string>

#include "fork_join/allocations.hpp"
#include "fork_join/fib.hpp"
#include "fork_join/rows.hpp"
#include "harness/fibonacci.hpp"
#include "harness/harness.hpp"
#include "harness/process.hpp"
#include "harness/tbb.hpp"

namespace bench {
namespace {

using fib_function = std::int64_t (*)(int);

void compute(fib_function fib, int n) { check(fib(n) == fibonacci(n), "a Fibonacci number"); }

figures allocations() {
  check(count_allocations([] { ::operator delete(::operator new(1)); }) == 1,
        "the counter to see an allocation");
  compute(tine_fib, 25);  // starts the pool
  const std::int64_t count = count_allocations([] { compute(tine_fib, 35); });
  return {{"calls of operator new in fib(35)", static_cast<double>(count)}};
}

figures peak_memory(int n) {
  compute(tine_fib, n);
  return {{"KiB resident at the peak of fib(" + std::to_string(n) + ")", memory_kib("VmHWM")}};
}

figures idle(fib_function fib) {
  compute(fib, 25);
  constexpr std::chrono::milliseconds period(500);
  const activity first = watch_other_threads(period);
  const activity next = watch_other_threads(period);
  return {{"ms CPU in 0-0.5 s", first.cpu_ms},
          {"ms CPU in 0.5-1 s", next.cpu_ms},
          {"switches in 0.5-1 s", next.context_switches}};
}

}  // namespace

void add_resource_rows() {
  add_figures("allocations", {{"tine", allocations}});
  add_figures("peak_memory_20", {{"tine", [] { return peak_memory(20); }}});
  add_figures("peak_memory_40", {{"tine", [] { return peak_memory(40); }}});
  add_figures("idle", {{"tine", [] { return idle(tine_fib); }},
                       {"tbb", [] { return tbb_arena().execute([] { return idle(tbb_fib); }); }},
                       {"openmp", [] { return idle(openmp_fib); }}});
}

}  // namespace bench
