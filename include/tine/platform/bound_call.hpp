#pragma once

#include <concepts>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

namespace tine {

/// Something that tine can keep a copy of, with copies of `Args`, and call once later.
template <class F, class... Args>
concept deferrable = std::invocable<std::decay_t<F>, std::decay_t<Args>...> &&
                     std::constructible_from<std::decay_t<F>, F> &&
                     (std::constructible_from<std::decay_t<Args>, Args> && ...);

namespace detail {

/// A callable and its arguments, to be called once. They are copied or moved in exactly once.
template <class F, class... Args>
class bound_call {
 public:
  using result = std::invoke_result_t<F, Args...>;

  template <class From, class... FromArgs>
  explicit bound_call(std::in_place_t /*tag*/, From&& function, FromArgs&&... arguments)
      : function_(std::forward<From>(function)), arguments_(std::forward<FromArgs>(arguments)...) {}

  result operator()() { return std::apply(std::move(function_), std::move(arguments_)); }

 private:
  F function_;
  [[no_unique_address]] std::tuple<Args...> arguments_;
};

template <class F, class... Args>
using bound_call_for = bound_call<std::decay_t<F>, std::decay_t<Args>...>;

}  // namespace detail
}  // namespace tine
