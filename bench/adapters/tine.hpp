#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include <tine/tine.hpp>

namespace bench {

struct tine_adapter {
  static constexpr const char* name = "tine";

  template <class Root>
  static void enter(const Root& root) {
    tine::default_pool().run(root);
  }

  template <class Left, class Right>
  static auto join(Left left, Right right) {
    return tine::join(std::move(left), std::move(right));
  }

  template <class Term>
  static std::int64_t sum(int count, const Term& term, int first = 0) {
    if (count == 1) return term(first);
    const int half = count / 2;
    const auto [left, right] =
        tine::join([=, &term] { return sum(half, term, first); },
                   [=, &term] { return sum(count - half, term, first + half); });
    return left + right;
  }
};

/// Shows what a whole loop, with its cancellation scope, costs at each node.
struct tine_reduce_adapter : tine_adapter {
  static constexpr const char* name = "tine_reduce";

  template <class Term>
  static std::int64_t sum(int count, const Term& term) {
    return tine::parallel_reduce(0, count, std::int64_t{0}, term, std::plus());
  }
};

}  // namespace bench
