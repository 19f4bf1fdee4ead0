// Sorts by a comparator, which no runtime can see through to use a radix sort. "std_par" is
// std::execution::par, which runs on oneTBB, and "gnu_parallel" runs on OpenMP.

#include <oneapi/tbb/parallel_sort.h>
#include <parallel/algorithm>

#include <algorithm>
#include <cstddef>
#include <execution>
#include <string>
#include <vector>

#include <tine/tine.hpp>

#include "harness/harness.hpp"
#include "sequences/rows.hpp"
#include "sequences/workload.hpp"

namespace bench {
namespace {

template <class T>
struct by_value {
  bool operator()(const T& a, const T& b) const { return a < b; }
};

/// Ignores the low bits, so that an unstable sort would give a different output.
struct by_high_half {
  bool operator()(key a, key b) const { return a >> 32 < b >> 32; }
};

/// Makes a `workload::algorithm` of a stateless `Sort`, which takes two iterators.
template <class T, class Sort>
typename workload<T>::algorithm sorting_by(Sort /*sort*/) {
  return [](const std::vector<T>& /*input*/, std::vector<T>& work) {
    Sort()(work.begin(), work.end());
    return std::ssize(work);
  };
}

template <class T>
void add_sort_row(const std::string& row, std::size_t size, T (*element)(std::size_t)) {
  using less = by_value<T>;
  const auto serial = sorting_by<T>([](auto a, auto b) { std::sort(a, b, less()); });
  const auto ours = sorting_by<T>([](auto a, auto b) { tine::parallel_sort(a, b, less()); });
  const auto tbb = sorting_by<T>([](auto a, auto b) { tbb::parallel_sort(a, b, less()); });
  const auto gnu = sorting_by<T>([](auto a, auto b) { __gnu_parallel::sort(a, b, less()); });
  const workload<T> load(size, element, input_is::reordered, serial);
  add_timings(row, {{"serial", load.serial()},
                    {"tine", load.timed(ours)},
                    {"tbb", load.on_tbb(tbb)},
                    {"gnu_parallel", load.on_openmp(gnu)}});
}

void add_stable_sort_row(const std::string& row, std::size_t size, key (*element)(std::size_t)) {
  using less = by_high_half;
  const auto serial = sorting_by<key>([](auto a, auto b) { std::stable_sort(a, b, less()); });
  const auto ours =
      sorting_by<key>([](auto a, auto b) { tine::parallel_stable_sort(a, b, less()); });
  const auto standard =
      sorting_by<key>([](auto a, auto b) { std::stable_sort(std::execution::par, a, b, less()); });
  const auto gnu =
      sorting_by<key>([](auto a, auto b) { __gnu_parallel::stable_sort(a, b, less()); });
  const workload<key> load(size, element, input_is::reordered, serial);
  add_timings(row, {{"serial", load.serial()},
                    {"tine", load.timed(ours)},
                    {"std_par", load.on_tbb(standard)},
                    {"gnu_parallel", load.on_openmp(gnu)}});
}

key ascending(std::size_t i) { return key{i} << 32; }
key descending(std::size_t i) { return ~ascending(i); }
key one_in_100_astray(std::size_t i) {
  return ascending(random_key(i) % 100 == 0 ? random_key(~i) % (i + 1) : i);
}
key one_of_16(std::size_t i) { return random_key(i) >> 60 << 60; }
key one_of_16_and_index(std::size_t i) { return one_of_16(i) + i; }
std::string digits(std::size_t i) { return std::to_string(random_key(i) >> 24); }

}  // namespace

void add_sort_rows() {
  constexpr std::size_t million = 1'000'000;
  for (const auto& [suffix, size] : both_sizes) add_sort_row("sort" + suffix, size, random_key);
  add_sort_row("sort_sorted_1e6", million, ascending);
  add_sort_row("sort_reversed_1e6", million, descending);
  add_sort_row("sort_near_sorted_1e6", million, one_in_100_astray);
  add_sort_row("sort_16_keys_1e6", million, one_of_16);
  add_sort_row("sort_strings_1e5", million / 10, digits);

  for (const auto& [suffix, size] : both_sizes) {
    add_stable_sort_row("stable_sort" + suffix, size, random_key);
  }
  add_stable_sort_row("stable_sorted_1e6", million, ascending);
  add_stable_sort_row("stable_reversed_1e6", million, descending);
  add_stable_sort_row("stable_near_sorted_1e6", million, one_in_100_astray);
  add_stable_sort_row("stable_16_keys_1e6", million, one_of_16_and_index);
}

}  // namespace bench
