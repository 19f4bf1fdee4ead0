// Per-thread storage that is looked up for every element, and a scratch buffer for a loop.

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include <tine/tine.hpp>

#include "flow/churn.hpp"
#include "flow/rows.hpp"
#include "harness/harness.hpp"
#include "harness/tbb.hpp"

namespace bench {
namespace {

template <class T>
using tbb_storage =
    tbb::enumerable_thread_specific<T, tbb::cache_aligned_allocator<T>, tbb::ets_key_per_instance>;

// Code deep inside a loop adds to a total. It finds its thread's part anew on each call.

constexpr std::uint64_t terms = 1'000'000;

thread_local std::uint64_t own_total = 0;

[[gnu::noinline]] void add_to_own_total(std::uint64_t i) { own_total += churn(i, 1); }

template <class Storage>
[[gnu::noinline]] void add_to_local(Storage& totals, std::uint64_t i) {
  totals.local() += churn(i, 1);
}

std::uint64_t serial_total() {
  own_total = 0;
  for (std::uint64_t i = 0; i < terms; ++i) add_to_own_total(i);
  return own_total;
}

std::uint64_t tine_total() {
  tine::per_thread<std::uint64_t> totals;
  tine::parallel_for(0, terms, [&](std::uint64_t i) { add_to_local(totals, i); });
  return totals.combine(0, std::plus());
}

template <class Storage>
std::uint64_t tbb_total() {
  Storage totals;
  tbb::parallel_for(std::uint64_t{0}, terms, [&](std::uint64_t i) { add_to_local(totals, i); });
  return totals.combine(std::plus());
}

// The median of each of many small samples, which are gathered in a buffer.

using buffer = std::vector<std::uint64_t>;
constexpr std::size_t samples = 20'000;

buffer make_buffer() { return buffer(15); }

[[gnu::noinline]] std::uint64_t median_of(std::size_t sample, buffer& values) {
  std::uint64_t value = sample;
  for (std::uint64_t& slot : values) slot = value = churn(value, 1);
  std::nth_element(values.begin(), values.begin() + 7, values.end());
  return values[7];
}

void serial_medians(buffer& medians) {
  buffer values = make_buffer();
  for (std::size_t i = 0; i < samples; ++i) medians[i] = median_of(i, values);
}

void tine_medians(buffer& medians) {
  tine::parallel_for_with_scratch(0, samples, make_buffer, [&](buffer& values, std::size_t i) {
    medians[i] = median_of(i, values);
  });
}

void tbb_medians(buffer& medians) {
  tbb::enumerable_thread_specific<buffer> buffers(make_buffer);
  using range = tbb::blocked_range<std::size_t>;
  tbb::parallel_for(range(0, samples), [&](const range& part) {
    buffer& values = buffers.local();
    for (std::size_t i = part.begin(); i != part.end(); ++i) medians[i] = median_of(i, values);
  });
}

void openmp_medians(buffer& medians) {
#pragma omp parallel num_threads(threads())
  {
    buffer values = make_buffer();
#pragma omp for schedule(static) nowait
    for (std::size_t i = 0; i < samples; ++i) medians[i] = median_of(i, values);
  }
}

timed_body time_medians(void (*compute)(buffer&)) {
  return [compute](benchmark::State& state) {
    buffer expected(samples);
    serial_medians(expected);
    buffer medians(samples);
    while (state.KeepRunning()) compute(medians);
    check(medians == expected, "the serial medians");
  };
}

}  // namespace

void add_storage_rows() {
  const std::uint64_t total = serial_total();
  using tbb_default = tbb::enumerable_thread_specific<std::uint64_t>;
  add_timings("per_thread_sum",
              {{"serial", expecting(total, serial_total)},
               {"tine", expecting(total, tine_total)},
               {"tbb", in_tbb_arena(expecting(total, tbb_total<tbb_default>))},
               {"tbb_key", in_tbb_arena(expecting(total, tbb_total<tbb_storage<std::uint64_t>>))}});
  add_timings("scratch_medians", {{"serial", time_medians(serial_medians)},
                                  {"tine", time_medians(tine_medians)},
                                  {"tbb", in_tbb_arena(time_medians(tbb_medians))},
                                  {"openmp", time_medians(openmp_medians)}});
}

}  // namespace bench
