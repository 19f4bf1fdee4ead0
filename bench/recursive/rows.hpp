#pragma once

#include <cmath>
#include <numbers>
#include <string>

#include "harness/harness.hpp"
#include "recursive/integrate.hpp"
#include "recursive/matmul.hpp"
#include "recursive/n_queens.hpp"
#include "recursive/pointer_tree.hpp"
#include "recursive/uts.hpp"

namespace bench {

/// As `expecting`, with each call of `root` inside the adapter's runtime.
template <class Adapter, class Result, class Root>
[[nodiscard]] timed_body expecting_in(Result expected, Root root) {
  return expecting(expected, [root] {
    Result result{};
    Adapter::enter([&] { result = root(); });
    return result;
  });
}

template <class Adapter>
void add_to_row(const std::string& row, const timed_body& body) {
  add_timings(row, {{Adapter::name, body}});
}

/// Adds one runtime to the rows whose nodes have any number of children.
template <class Adapter>
void add_search_rows() {
  const auto time_search = [](const uts::tree& shape) {
    return expecting_in<Adapter>(shape.published_size, [=] {
      return uts::size_below<Adapter>(shape, uts::node::root(shape.seed));
    });
  };
  const auto queens = [] { return n_queens::solutions<Adapter>(n_queens::twelve_by_twelve); };
  add_to_row<Adapter>("n_queens_12", expecting_in<Adapter>(n_queens::solutions_for_twelve, queens));
  add_to_row<Adapter>("uts_t1", time_search(uts::t1));
  add_to_row<Adapter>("uts_t3", time_search(uts::t3));
}

/// Adds one runtime to every row.
template <class Adapter>
void add_recursive_rows() {
  const auto multiply = [](matmul::blocks whole) {
    Adapter::enter([=] { matmul::multiply<Adapter>(whole, matmul::order); });
  };
  const auto time_tree_sum = [](benchmark::State& state) {
    const auto sum = [&top = pointer_tree::root()] { return pointer_tree::sum<Adapter>(top); };
    expecting_in<Adapter>(pointer_tree::nodes * (pointer_tree::nodes + 1) / 2, sum)(state);
  };
  const auto finds_pi = [] {
    const double area = integrate::area<Adapter>(0, integrate::curve(0), 2, integrate::curve(2));
    return std::abs(area - std::numbers::pi) < 1e-10;
  };
  add_search_rows<Adapter>();
  add_to_row<Adapter>("matmul_512", matmul::timed(multiply));
  add_to_row<Adapter>("pointer_tree", time_tree_sum);
  add_to_row<Adapter>("integrate", expecting_in<Adapter>(true, finds_pi));
}

/// Defined only where Taskflow is installed.
void add_recursive_taskflow_rows();

}  // namespace bench
