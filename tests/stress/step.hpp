// The vocabulary of random programs. A step is one way to use tine to run some operands.

#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace tine::test {

using value = std::uint64_t;
struct node;

/// What a step means, which is all that the serial oracle knows of it.
enum class shape {
  leaf,      ///< Gives its seed.
  failure,   ///< Throws a `test_error`.
  wrapper,   ///< Gives what its one operand does.
  many,      ///< Gives the digest of its operands' values, and fails if any of them does.
  fallback,  ///< Gives its first operand's value or, if that fails, what the second does.
  second,    ///< Gives what its second operand does. The first may be cancelled at any point.
};

/// Which exception must win, when several operands throw.
enum class precedence {
  any,
  real,      ///< A real one, over `cancelled`.
  leftmost,  ///< The leftmost real one.
};

struct step {
  std::string_view name;
  value (*perform)(node&);
  shape meaning;
  precedence winner = precedence::any;
  bool waits = true;  ///< Whether it may give up its thread.
  bool nests = true;  ///< Whether it may occur inside itself.
  unsigned weight = 4;
};

/// The leaf that every vocabulary has.
[[nodiscard]] const step& plain_leaf();

[[nodiscard]] std::span<const step> fork_join_steps();
[[nodiscard]] std::span<const step> future_steps();
[[nodiscard]] std::span<const step> waiting_steps();
[[nodiscard]] std::span<const step> cancellation_steps();
[[nodiscard]] std::span<const step> pool_steps();

}  // namespace tine::test
