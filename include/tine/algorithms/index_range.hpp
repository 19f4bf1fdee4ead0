#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <ranges>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "tine/algorithms/grain.hpp"

namespace tine {

/// A range that a loop can split.
template <class R>
concept splittable_range = std::ranges::random_access_range<R> && std::ranges::sized_range<R>;

namespace detail {

/// Part of a loop, counted from its first iteration. Counting in 64 unsigned bits means that no
/// range, however close to the limits of its own type, can overflow.
struct block {
  std::uint64_t begin;
  std::uint64_t end;

  [[nodiscard]] std::uint64_t size() const noexcept { return end - begin; }

  /// Cuts a block of two or more near its middle. Cuts fall on multiples of a power of two, so that
  /// blocks fill whole vectors and, in an aligned array, share no cache line.
  [[nodiscard]] std::uint64_t middle() const noexcept {
    const std::uint64_t half = size() / 2;
    const std::uint64_t step = std::min<std::uint64_t>(std::bit_floor(half), 64);
    return begin + ((half + step / 2) & ~(step - 1));
  }
};

/// The values that `for (Index i = first; i < last; ++i)` takes.
template <integer Index>
class index_range {
 public:
  /// Throws `std::out_of_range` if the range is not empty and `first` does not fit `Index`.
  template <integer First, integer Last>
  index_range(First first, Last last) : first_(static_cast<Index>(first)) {
    if (std::cmp_greater_equal(+first, +last)) return;
    if (std::cmp_not_equal(+first, +first_)) {
      throw std::out_of_range("tine: the bound first = " + std::to_string(+first) +
                              " does not fit the bounds' common type, which is unsigned");
    }
    size_ = widen(last) - widen(first);
  }

  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

  [[nodiscard]] Index operator[](std::uint64_t offset) const noexcept {
    return static_cast<Index>(widen(first_) + offset);
  }

 private:
  template <integer N>
  static std::uint64_t widen(N value) noexcept {
    return static_cast<std::uint64_t>(+value);  // modular, which suits negative values
  }

  Index first_;
  std::uint64_t size_ = 0;
};

template <integer First, integer Last>
using index_of = std::common_type_t<First, Last>;

}  // namespace detail
}  // namespace tine
