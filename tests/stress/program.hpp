// Random programs: trees of steps, with the result that a serial evaluation gives each subtree.

#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <iosfwd>
#include <memory>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include "stress/mix.hpp"
#include "stress/step.hpp"

namespace tine::test {

enum class progress { unstarted, running, returned, failed, cancelled };

struct node {
  /// A number below `count` that depends on the seed alone, and is independent for each `question`.
  [[nodiscard]] std::size_t choose(unsigned question, std::size_t count) const {
    return mix(seed, question) % count;
  }
  [[nodiscard]] bool flip(unsigned question) const { return choose(question, 2) == 0; }
  /// From none to about as long as a small subtree takes.
  [[nodiscard]] std::chrono::microseconds short_time() const {
    return std::chrono::microseconds((1U << choose(100, 11)) - 1);
  }
  [[nodiscard]] node& operand(std::size_t index) const { return *operands.at(index); }

  const step* what = nullptr;
  int id = 0;
  value seed = 0;
  const node* parent = nullptr;
  std::vector<std::unique_ptr<node>> operands;
  std::optional<value> expected;  ///< Nothing if it must throw.
  bool waits = false;             ///< Whether any step in the subtree does.

  // What has happened. Only what a report reads is atomic, so that ThreadSanitizer checks that tine
  // orders each operand after its parent's start and before its parent's end.
  std::atomic<progress> state{progress::unstarted};
  int binding = 0;           ///< The task-local's value for its operands.
  std::optional<int> error;  ///< The id of the node whose exception it threw.
};

[[nodiscard]] value digest(std::span<const value> parts);

/// Makes a program of about `size` leaves. Each uses only some of the steps, since a mix of them
/// all would make every long run of a few unlikely (Groce et al., "Swarm testing", 2012).
[[nodiscard]] std::unique_ptr<node> make_program(std::mt19937_64& random, std::size_t size);

/// Prints a tree, with how far each node has got. It may be running meanwhile.
void print(std::ostream& out, const node& root, std::size_t depth = 0);

}  // namespace tine::test
