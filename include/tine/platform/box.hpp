#pragma once

#include <concepts>
#include <functional>
#include <type_traits>
#include <utility>
#include <variant>

namespace tine::detail {

/// `T`, with `std::monostate` for `void`.
template <class T>
using non_void = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

/// What calling `F` gives.
template <class F>
using result_of = non_void<std::invoke_result_t<F>>;

/// A result that can be handed from one thread to another.
template <class T>
concept transferable =
    std::is_void_v<T> || std::is_reference_v<T> || std::is_move_constructible_v<T>;

template <std::invocable F>
[[gnu::always_inline]] inline result_of<F> call(F&& function) {
  if constexpr (std::is_void_v<std::invoke_result_t<F>>) {
    std::invoke(std::forward<F>(function));
    return {};
  } else {
    return std::invoke(std::forward<F>(function));
  }
}

/// Holds any result, references included, as an object.
template <class T>
struct box {
  T value;

  [[nodiscard]] T&& take() noexcept { return static_cast<T&&>(value); }
};

}  // namespace tine::detail
