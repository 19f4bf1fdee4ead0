#pragma once

#include <type_traits>
#include <utility>

namespace bench {

/// What the two branches of an adapter's `join` return.
template <class Left, class Right>
using results = std::pair<std::invoke_result_t<Left>, std::invoke_result_t<Right>>;

}  // namespace bench
