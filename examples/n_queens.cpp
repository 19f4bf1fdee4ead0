// The n-queens problem: a search tree of uneven shape, by a tine::parallel_reduce at every node.

#include <tine/tine.hpp>

#include <cstdint>
#include <functional>
#include <iostream>
#include <string_view>

#include "command_line.hpp"

namespace {

/// A board filled up to `row`. Each mask has a bit for each square of that row under attack.
struct board {
  unsigned size = 0;
  unsigned row = 0;
  unsigned from_above = 0;
  unsigned from_left = 0;
  unsigned from_right = 0;

  bool is_safe(unsigned column) const {
    return ((from_above | from_left | from_right) & (1U << column)) == 0;
  }

  board with_queen(unsigned column) const {
    const unsigned queen = 1U << column;
    return {.size = size,
            .row = row + 1,
            .from_above = from_above | queen,
            .from_left = (from_left | queen) << 1,
            .from_right = (from_right | queen) >> 1};
  }
};

std::uint64_t count_solutions(const board& position) {
  if (position.row == position.size) return 1;
  const auto solutions_at = [&](unsigned column) {
    return position.is_safe(column) ? count_solutions(position.with_queen(column)) : 0;
  };
  return tine::parallel_reduce(0U, position.size, std::uint64_t{0}, solutions_at, std::plus());
}

void run(std::string_view size) {
  const board empty{.size = example::parse_count(size, 20)};
  const std::uint64_t solutions = count_solutions(empty);
  std::cout << "solutions for " << empty.size << " queens: " << solutions << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_main(
      argc, argv,
      {.usage =
           "Usage: n_queens [N]\n"
           "Counts the ways to put N queens on an N by N board so that none attacks another.\n",
       .default_argument = "12",
       .run = run});
}
