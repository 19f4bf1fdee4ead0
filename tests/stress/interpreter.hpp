// Runs programs on tine, and checks at every node what tine promises.

#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <tine/tine.hpp>

#include "stress/program.hpp"

namespace tine::test {

/// Performs a node's step. Ends the process with a report if it breaks a promise.
value run(node& self);

/// Runs a node for its checks alone: a `test_error` goes no further.
void run_and_discard(node& self);

/// Unless `holds`, reports the promise and the program, and ends the process.
void require(bool holds, const node& where, std::string_view promise);

/// Holds the `binding` of the running node's parent.
[[nodiscard]] const task_local<int>& inherited_binding();

/// The values of a node's operands, which any threads may compute.
class operand_values {
 public:
  explicit operand_values(node& parent) : parent_(parent), values_(parent.operands.size()) {}

  [[nodiscard]] std::size_t size() const { return values_.size(); }
  value& operator[](std::size_t index) { return values_.at(index); }
  void compute(std::size_t index) { values_.at(index) = run(parent_.operand(index)); }
  [[nodiscard]] value digest() const { return test::digest(values_); }

 private:
  node& parent_;
  std::vector<value> values_;
};

/// Calls a function as its scope ends, in whatever way.
template <std::invocable Action>
class at_exit : detail::pinned {
 public:
  explicit at_exit(Action action) : action_(action) {}
  ~at_exit() { action_(); }

 private:
  Action action_;
};

}  // namespace tine::test
