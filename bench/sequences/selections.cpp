// Algorithms that pick elements out: filters, searches and extremes.

#include <parallel/algorithm>

#include <algorithm>
#include <cstddef>
#include <execution>
#include <string>

#include <tine/tine.hpp>

#include "harness/harness.hpp"
#include "sequences/rows.hpp"
#include "sequences/workload.hpp"

// Every runtime gets the same call, and the parallel ones have no form for ranges.
// NOLINTBEGIN(modernize-use-ranges)
namespace bench {
namespace {

using std::execution::par;

constexpr auto is_odd = [](key x) { return x % 2 != 0; };

void add_copy_if_row(const std::string& row, std::size_t size) {
  const auto serial = [](const keys& in, keys& out) {
    return std::copy_if(in.begin(), in.end(), out.begin(), is_odd) - out.begin();
  };
  const auto ours = [](const keys& in, keys& out) {
    return tine::parallel_copy_if(in, out.begin(), is_odd) - out.begin();
  };
  const auto standard = [](const keys& in, keys& out) {
    return std::copy_if(par, in.begin(), in.end(), out.begin(), is_odd) - out.begin();
  };
  const workload<key> load(size, random_key, input_is::kept, serial);
  add_timings(
      row,
      {{"serial", load.serial()}, {"tine", load.timed(ours)}, {"std_par", load.on_tbb(standard)}});
}

void add_partition_row(const std::string& row, std::size_t size) {
  const auto serial = [](const keys& /*input*/, keys& work) {
    return std::stable_partition(work.begin(), work.end(), is_odd) - work.begin();
  };
  const auto ours = [](const keys& /*input*/, keys& work) {
    return tine::parallel_stable_partition(work, is_odd).begin() - work.begin();
  };
  const auto standard = [](const keys& /*input*/, keys& work) {
    return std::stable_partition(par, work.begin(), work.end(), is_odd) - work.begin();
  };
  const workload<key> load(size, random_key, input_is::reordered, serial);
  add_timings(
      row,
      {{"serial", load.serial()}, {"tine", load.timed(ours)}, {"std_par", load.on_tbb(standard)}});
}

/// Matches the element that is 40% of the way along.
auto matcher_for(const keys& in) {
  return [wanted = in[in.size() / 5 * 2]](key x) { return x == wanted; };
}

void add_find_row(const std::string& row, std::size_t size) {
  const auto serial = [](const keys& in, keys& /*work*/) {
    return std::find_if(in.begin(), in.end(), matcher_for(in)) - in.begin();
  };
  const auto ours = [](const keys& in, keys& /*work*/) {
    return tine::parallel_find_if(in, matcher_for(in)) - in.begin();
  };
  const auto standard = [](const keys& in, keys& /*work*/) {
    return std::find_if(par, in.begin(), in.end(), matcher_for(in)) - in.begin();
  };
  const auto gnu = [](const keys& in, keys& /*work*/) {
    return __gnu_parallel::find_if(in.begin(), in.end(), matcher_for(in)) - in.begin();
  };
  const workload<key> load(size, random_key, input_is::kept, serial);
  add_timings(row, {{"serial", load.serial()},
                    {"tine", load.timed(ours)},
                    {"std_par", load.on_tbb(standard)},
                    {"gnu_parallel", load.on_openmp(gnu)}});
}

constexpr auto is_not_zero = [](key x) { return x != 0; };

void add_all_of_row(const std::string& row, std::size_t size) {
  const auto serial = [](const keys& in, keys& /*work*/) -> std::ptrdiff_t {
    return std::ranges::all_of(in, is_not_zero) ? 1 : 0;
  };
  const auto ours = [](const keys& in, keys& /*work*/) -> std::ptrdiff_t {
    return tine::parallel_all_of(in, is_not_zero) ? 1 : 0;
  };
  const auto standard = [](const keys& in, keys& /*work*/) -> std::ptrdiff_t {
    return std::all_of(par, in.begin(), in.end(), is_not_zero) ? 1 : 0;
  };
  const workload<key> load(size, random_key, input_is::kept, serial);
  add_timings(
      row,
      {{"serial", load.serial()}, {"tine", load.timed(ours)}, {"std_par", load.on_tbb(standard)}});
}

void add_min_row(const std::string& row, std::size_t size) {
  const auto serial = [](const keys& in, keys& /*work*/) {
    return std::ranges::min_element(in) - in.begin();
  };
  const auto ours = [](const keys& in, keys& /*work*/) {
    return tine::parallel_min_element(in) - in.begin();
  };
  const auto standard = [](const keys& in, keys& /*work*/) {
    return std::min_element(par, in.begin(), in.end()) - in.begin();
  };
  const auto gnu = [](const keys& in, keys& /*work*/) {
    return __gnu_parallel::min_element(in.begin(), in.end()) - in.begin();
  };
  const workload<key> load(size, random_key, input_is::kept, serial);
  add_timings(row, {{"serial", load.serial()},
                    {"tine", load.timed(ours)},
                    {"std_par", load.on_tbb(standard)},
                    {"gnu_parallel", load.on_openmp(gnu)}});
}

}  // namespace

void add_selection_rows() {
  for (const auto& [suffix, size] : both_sizes) {
    add_copy_if_row("copy_if" + suffix, size);
    add_partition_row("stable_partition" + suffix, size);
    add_find_row("find_if" + suffix, size);
    add_all_of_row("all_of" + suffix, size);
    add_min_row("min_element" + suffix, size);
  }
}

}  // namespace bench
// NOLINTEND(modernize-use-ranges)
