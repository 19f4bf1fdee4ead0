// Algorithms that write one result for each element: scans and transforms.

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_scan.h>
#include <parallel/numeric>

#include <algorithm>
#include <cstddef>
#include <execution>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include <tine/tine.hpp>

#include "harness/harness.hpp"
#include "sequences/rows.hpp"
#include "sequences/workload.hpp"

namespace bench {
namespace {

template <bool Inclusive, class T>
std::ptrdiff_t scan_by_tbb(const std::vector<T>& in, std::vector<T>& out) {
  const auto pass = [x = in.data(), y = out.data()](const tbb::blocked_range<std::size_t>& part,
                                                    T sum, bool is_final) {
    const T* const first = x + part.begin();
    const T* const last = x + part.end();
    if (!is_final) return std::reduce(first, last, sum);
    T* to = y + part.begin();
    for (const T* from = first; from != last; ++from, ++to) {
      const T next = sum + *from;
      *to = Inclusive ? next : sum;
      sum = next;
    }
    return sum;
  };
  tbb::parallel_scan(tbb::blocked_range<std::size_t>(0, in.size()), T(), pass, std::plus<>());
  return std::ssize(out);
}

template <class T>
void add_inclusive_row(const std::string& row, std::size_t size, T (*element)(std::size_t)) {
  using values = std::vector<T>;
  const auto serial = [](const values& in, values& out) {
    return std::inclusive_scan(in.begin(), in.end(), out.begin()) - out.begin();
  };
  const auto ours = [](const values& in, values& out) {
    return tine::parallel_inclusive_scan(in, out.begin(), std::plus<>()) - out.begin();
  };
  const auto gnu = [](const values& in, values& out) {
    return __gnu_parallel::partial_sum(in.begin(), in.end(), out.begin()) - out.begin();
  };
  const workload<T> load(size, element, input_is::kept, serial);
  add_timings(row, {{"serial", load.serial()},
                    {"tine", load.timed(ours)},
                    {"tbb", load.on_tbb(scan_by_tbb<true, T>)},
                    {"gnu_parallel", load.on_openmp(gnu)}});
}

void add_exclusive_row(const std::string& row, std::size_t size) {
  const auto serial = [](const keys& in, keys& out) {
    return std::exclusive_scan(in.begin(), in.end(), out.begin(), key{0}) - out.begin();
  };
  const auto ours = [](const keys& in, keys& out) {
    return tine::parallel_exclusive_scan(in, out.begin(), key{0}) - out.begin();
  };
  const workload<key> load(size, random_key, input_is::kept, serial);
  add_timings(row, {{"serial", load.serial()},
                    {"tine", load.timed(ours)},
                    {"tbb", load.on_tbb(scan_by_tbb<false, key>)}});
}

constexpr auto scramble = [](key x) { return x ^ (x >> 7); };

std::ptrdiff_t transform_by_openmp(const keys& in, keys& out) {
  const key* const x = in.data();
  key* const y = out.data();
  const std::ptrdiff_t n = std::ssize(in);
#pragma omp parallel for simd schedule(static)
  for (std::ptrdiff_t i = 0; i < n; ++i) y[i] = scramble(x[i]);
  return n;
}

void add_transform_row(const std::string& row, std::size_t size) {
  const auto serial = [](const keys& in, keys& out) {
    return std::ranges::transform(in, out.begin(), scramble).out - out.begin();
  };
  const auto ours = [](const keys& in, keys& out) {
    return tine::parallel_transform(in, out.begin(), scramble) - out.begin();
  };
  const auto standard = [](const keys& in, keys& out) {
    return std::transform(std::execution::par, in.begin(), in.end(), out.begin(), scramble) -
           out.begin();
  };
  const workload<key> load(size, random_key, input_is::kept, serial);
  add_timings(row, {{"serial", load.serial()},
                    {"tine", load.timed(ours)},
                    {"std_par", load.on_tbb(standard)},
                    {"openmp", load.on_openmp(transform_by_openmp)}});
}

// Small whole numbers keep every sum exact, in any order of addition.
double small_whole_number(std::size_t i) { return static_cast<double>(random_key(i) % 1024); }

}  // namespace

void add_scan_rows() {
  for (const auto& [suffix, size] : both_sizes) {
    add_inclusive_row("inclusive_scan" + suffix, size, random_key);
    add_inclusive_row("scan_doubles" + suffix, size, small_whole_number);
    add_exclusive_row("exclusive_scan" + suffix, size);
    add_transform_row("transform" + suffix, size);
  }
}

}  // namespace bench
