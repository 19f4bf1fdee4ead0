// Steps that fork and throw, and never wait.

#include <array>
#include <cstddef>
#include <exception>
#include <memory>
#include <thread>
#include <vector>

#include "stress/interpreter.hpp"
#include "stress/venue.hpp"
#include "support/tracked.hpp"

namespace tine::test {
namespace {

value give_seed(node& self) {
  if (self.choose(0, 8) == 0) std::this_thread::yield();  // so that thieves get a core
  return self.seed;
}

value throw_error(node& self) { throw test_error(self.id); }

void join_range(node& self, operand_values& values, std::size_t first, std::size_t last) {
  if (last - first == 1) {
    values.compute(first);
    return;
  }
  const std::size_t middle = first + 1 + self.choose(0, last - first - 1);
  join([&] { join_range(self, values, first, middle); },
       [&] { join_range(self, values, middle, last); });
}

value by_joins(node& self) {
  operand_values values(self);
  join_range(self, values, 0, values.size());
  return values.digest();
}

grain grain_for(const node& self) { return self.flip(1) ? grain{1 + self.choose(2, 3)} : grain{}; }

value by_loop(node& self) {
  operand_values values(self);
  const std::size_t spacing = 1 + self.choose(0, 20);  // most iterations have nothing to do
  const auto body = [&](std::size_t i) {
    if (i % spacing == 0) values.compute(i / spacing);
  };
  parallel_for(0, values.size() * spacing, body, grain_for(self));
  return values.digest();
}

value by_reduction(node& self) {
  using list = std::vector<value>;
  const auto single = [&](std::size_t i) { return list{run(self.operand(i))}; };
  const auto concatenate = [](list left, const list& right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
  };
  return digest(
      parallel_reduce(0, self.operands.size(), list(), single, concatenate, grain_for(self)));
}

/// The children come from the group's owner, from other children, or from a loop.
value fill_and_await(node& self, task_group& group, operand_values& values) {
  const auto add = [&group, &values](std::size_t i) {
    group.run([&values, i, capture = tracked()] { values.compute(i); });
  };
  const std::size_t adder = self.choose(0, 3);
  if (adder == 0) {
    parallel_for(0, values.size(), add, grain{1});
  } else {
    for (std::size_t i = 0; i < values.size(); ++i) {
      adder == 1 ? add(i) : group.run([add, i] { add(i); });
    }
  }
  require(group.wait() == group_status::completed, self, "a group that nobody cancels completes");
  return values.digest();
}

value by_local_group(node& self) {
  operand_values values(self);
  task_group group;
  return fill_and_await(self, group, values);
}

value by_heap_group(node& self) {
  operand_values values(self);
  return fill_and_await(self, *std::make_unique<task_group>(), values);
}

value by_group_in_pool(node& self) {
  operand_values values(self);
  task_group group(venue::current->pools.at(self.choose(1, 2)));
  return fill_and_await(self, group, values);
}

/// The groups' children are interleaved in the deque, and the older group is awaited first.
value by_two_groups(node& self) {
  operand_values values(self);
  std::array<task_group, 2> groups;
  for (std::size_t i = 0; i < values.size(); ++i) {
    groups.at(i % 2).run([&values, i] { values.compute(i); });
  }
  for (task_group& group : groups) group.wait();
  return values.digest();
}

value in_handler(node& self) {
  try {
    return run(self.operand(0));
  } catch (const test_error&) {
    const std::exception_ptr handled = std::current_exception();
    const value result = run(self.operand(1));
    require(std::current_exception() == handled, self, "a handler keeps its exception");
    return result;
  }
}

value with_task_local(node& self) {
  self.binding = self.id;
  return inherited_binding().with(self.id, [&] { return run(self.operand(0)); });
}

}  // namespace

const step& plain_leaf() {
  static constexpr step leaf{"leaf", give_seed, shape::leaf, precedence::any, false};
  return leaf;
}

std::span<const step> fork_join_steps() {
  using enum precedence;
  static constexpr auto steps = std::to_array<step>({
      {"joins", by_joins, shape::many, leftmost, false, true, 12},
      {"throw", throw_error, shape::failure, any, false, true, 1},
      {"loop", by_loop, shape::many, real, false},
      {"reduction", by_reduction, shape::many, real, false},
      // If the loop that fills a group is cancelled, the group's destructor drops what it caught.
      {"local group", by_local_group, shape::many, any, false},
      {"heap group", by_heap_group, shape::many, any, false},
      {"group in a pool", by_group_in_pool, shape::many, any, false},
      {"two groups", by_two_groups, shape::many, any, false},
      {"catch", in_handler, shape::fallback, any, false},
      {"task-local", with_task_local, shape::wrapper, real, false, true, 2},
  });
  return steps;
}

}  // namespace tine::test
