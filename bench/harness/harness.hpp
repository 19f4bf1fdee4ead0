#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <utility>

/// A row is one piece of work, done by several runtimes. Each pair is a Google Benchmark named
/// "row/runtime", and the table compares it with "row/tine".
namespace bench {

using timed_body = std::function<void(benchmark::State&)>;

/// Measured values, each keyed by the words that follow it in the table, such as "KiB per task".
using figures = std::map<std::string, double>;

/// The name of each runtime in a row, with the body that measures it.
template <class Body>
using runtimes = std::initializer_list<std::pair<std::string, Body>>;

/// Adds a row of timings. A body starts once the threads of the one before have gone to sleep.
/// Any counters that it sets are printed beside its times.
void add_timings(const std::string& row, runtimes<timed_body> entries);

/// Adds a row that is not a timing. Each body runs once, in a fresh process.
void add_figures(const std::string& row, runtimes<std::function<figures()>> entries);

/// Runs the rows that the Google Benchmark flags select, prints the table, and returns the exit
/// status. Sizes tine's default pool to threads().
[[nodiscard]] int run(int argc, char** argv);

/// How many threads each runtime may use: TINE_BENCH_THREADS, or else one per core.
[[nodiscard]] int threads();

/// Fails the whole run, by throwing std::runtime_error, unless `correct`.
void check(bool correct, const char* expectation);

/// Returns `value`, hiding it from the optimiser at no cost. The call cannot be merged or removed.
template <class Integer>
[[nodiscard]] Integer opaque(Integer value) {
  asm volatile("" : "+r"(value));
  return value;
}

/// A body that times `compute()` and checks each of its results.
template <class Result, class Compute>
[[nodiscard]] timed_body expecting(Result expected, Compute compute) {
  return [=](benchmark::State& state) {
    while (state.KeepRunning()) check(compute() == expected, "the known result");
  };
}

}  // namespace bench
