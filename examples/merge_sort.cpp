// Merge sort by tine::join. A fork is cheap enough that the recursion needs no serial cut-off.

#include <tine/tine.hpp>

#include <algorithm>
#include <iostream>
#include <numeric>
#include <random>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "command_line.hpp"

namespace {

/// Sorts `items`. `spare` must start as a copy of them: the two swap roles at each level.
void merge_sort(std::span<int> items, std::span<int> spare) {
  if (items.size() < 2) return;
  const std::size_t half = items.size() / 2;
  tine::join([=] { merge_sort(spare.first(half), items.first(half)); },
             [=] { merge_sort(spare.subspan(half), items.subspan(half)); });
  std::ranges::merge(spare.first(half), spare.subspan(half), items.begin());
}

void run(std::string_view count) {
  std::vector<int> in_order(example::parse_count(count, 100'000'000));
  std::iota(in_order.begin(), in_order.end(), 1);

  std::vector<int> items = in_order;
  std::ranges::shuffle(items, std::mt19937(std::random_device()()));
  std::vector<int> spare = items;
  merge_sort(items, spare);

  if (items != in_order) throw std::logic_error("the result is out of order");
  std::cout << "sorted the numbers from " << items.front() << " to " << items.back() << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_main(
      argc, argv,
      {.usage = "Usage: merge_sort [COUNT]\n"
                "Shuffles the numbers from 1 to COUNT, and sorts them again.\n",
       .default_argument = "1000000",
       .run = run});
}
