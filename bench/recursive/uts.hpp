#pragma once

#include <array>
#include <cstdint>

/// Unbalanced Tree Search (Olivier and others, LCPC 2006): counts the nodes of a tree that is
/// generated on the way, with a task for each.
namespace bench::uts {

struct node {
  std::array<std::uint32_t, 5> digest;  ///< SHA-1
  int depth;

  [[nodiscard]] static node root(std::uint32_t seed);
  [[nodiscard]] node child(int index) const;
};

struct tree {
  std::uint32_t seed;
  int (*children_of)(const node&);
  std::int64_t published_size;
};

extern const tree t1;  ///< Geometric: bushy, and 10 deep.
extern const tree t3;  ///< Binomial: mostly twigs, and 1,572 deep.

template <class Adapter>
std::int64_t size_below(const tree& shape, const node& top) {
  const int children = shape.children_of(top);
  if (children == 0) return 1;
  return 1 +
         Adapter::sum(children, [&](int i) { return size_below<Adapter>(shape, top.child(i)); });
}

}  // namespace bench::uts
