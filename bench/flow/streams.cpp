// Loops of unknown length: over a linked list, and over numbers parsed from text.

#include <oneapi/tbb/parallel_for_each.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <list>
#include <sstream>
#include <string>
#include <vector>

#include <tine/tine.hpp>

#include "flow/churn.hpp"
#include "flow/rows.hpp"
#include "harness/harness.hpp"
#include "harness/tbb.hpp"

namespace bench {
namespace {

struct list_cell {
  std::uint64_t input;
  std::uint64_t output;
};

/// Unlike a plain integer, it has a value even in an `istream_iterator` whose first read failed.
struct parsed {
  friend std::istream& operator>>(std::istream& text, parsed& one) { return text >> one.number; }

  std::size_t number = 0;
};

constexpr auto serial_for_each = [](const auto& first, const auto& last, const auto& body) {
  std::for_each(first, last, body);
};
constexpr auto tine_for_each = [](const auto& first, const auto& last, const auto& body) {
  tine::parallel_for_each(first, last, body);
};
constexpr auto tbb_for_each = [](const auto& first, const auto& last, const auto& body) {
  tbb::parallel_for_each(first, last, body);
};

/// A task for each element, which is all that OpenMP offers where the length is unknown.
template <class Iterator, class Body>
void openmp_tasks(Iterator first, const Iterator& last, const Body& body) {
#pragma omp parallel num_threads(threads())
#pragma omp single
  for (; first != last; ++first) {
#pragma omp task firstprivate(first) shared(body)
    body(*first);
  }
}
constexpr auto openmp_for_each = [](const auto& first, const auto& last, const auto& body) {
  openmp_tasks(first, last, body);
};

template <class ForEach>
timed_body time_list(ForEach for_each, std::size_t length, int rounds) {
  return [=](benchmark::State& state) {
    std::list<list_cell> cells;
    for (std::size_t i = 0; i < length; ++i) cells.push_back({i, 0});
    const auto fill = [rounds](list_cell& cell) { cell.output = churn(cell.input, rounds); };
    while (state.KeepRunning()) for_each(cells.begin(), cells.end(), fill);
    for (const list_cell& cell : cells)
      check(cell.output == churn(cell.input, rounds), "each cell");
  };
}

template <class ForEach>
timed_body time_stream(ForEach for_each, std::size_t length, int rounds) {
  return [=](benchmark::State& state) {
    std::stringstream text;
    for (std::size_t i = 0; i < length; ++i) text << i << ' ';
    std::vector<std::uint64_t> results(length);
    const auto fill = [&results, rounds](parsed one) {
      results[one.number] = churn(one.number, rounds);
    };
    using numbers = std::istream_iterator<parsed>;
    while (state.KeepRunning()) {
      text.clear();
      for_each(numbers(text.seekg(0)), numbers(), fill);
    }
    for (std::size_t i = 0; i < length; ++i) check(results[i] == churn(i, rounds), "each number");
  };
}

template <class Time>
void add_for_each(const std::string& row, Time time) {
  add_timings(row, {{"serial", time(serial_for_each)},
                    {"tine", time(tine_for_each)},
                    {"tbb", in_tbb_arena(time(tbb_for_each))},
                    {"openmp", time(openmp_for_each)}});
}

}  // namespace

void add_stream_rows() {
  struct load {
    std::string name;
    std::size_t length;
    int rounds;
  };
  for (const load& one : {load{"tiny", 100'000, 1}, load{"heavy", 5'000, 1000}}) {
    add_for_each("for_each_list_" + one.name,
                 [&](auto for_each) { return time_list(for_each, one.length, one.rounds); });
    add_for_each("for_each_istream_" + one.name,
                 [&](auto for_each) { return time_stream(for_each, one.length, one.rounds); });
  }
}

}  // namespace bench
