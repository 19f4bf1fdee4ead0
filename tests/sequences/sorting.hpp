// Both sorts behind one interface, on one type of comparator, so that each is compiled once.

#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include <tine/tine.hpp>

#include "sequences/inputs.hpp"

namespace tine::test {

/// Compares keys. Unlike a `std::function`, it is quick without optimisation.
class key_order {
 public:
  key_order() = default;

  /// `less` must outlive this.
  template <class Less>
  explicit key_order(const Less* less)
      : less_(less),
        call_([](const void* f, int a, int b) { return (*static_cast<const Less*>(f))(a, b); }) {}

  bool operator()(item a, item b) const {
    return less_ == nullptr ? a.key < b.key : call_(less_, a.key, b.key);
  }

 private:
  const void* less_ = nullptr;
  bool (*call_)(const void*, int, int) = nullptr;
};

/// One of the sorts, on one kind of element.
struct sorter {
  bool is_stable;
  bool is_move_only;

  [[nodiscard]] std::string name() const {
    return std::string(is_stable ? "stable" : "unstable") + (is_move_only ? ", move-only" : "");
  }

  /// Leaves in `data` what the sort left, even if it throws.
  void operator()(items& data, const key_order less = {}, tine::grain limit = {}) const {
    if (!is_move_only) {
      sort(data, less, limit);
      return;
    }
    auto elements = converted<unique_item>(data);
    try {
      sort(elements, less, limit);
    } catch (...) {
      data = converted<item>(elements);
      throw;
    }
    data = converted<item>(elements);
  }

  /// Whether `result` is in order, with ties too if the sort is stable, and has the same elements.
  [[nodiscard]] bool has_sorted(const items& input, const items& result) const {
    for (std::size_t i = 1; i < result.size(); ++i) {
      const item a = result[i - 1];
      const item b = result[i];
      if (b.key < a.key || (is_stable && a.key == b.key && b.origin < a.origin)) return false;
    }
    return has_same_elements(input, result);
  }

  [[nodiscard]] static bool has_same_elements(const items& input, const items& result) {
    items restored(result.size(), unique_item::blank);
    for (const item element : result) {
      if (element == unique_item::blank) return false;
      restored.at(static_cast<std::size_t>(element.origin)) = element;
    }
    return restored == input;
  }

 private:
  template <class T>
  void sort(std::vector<T>& data, const key_order& less, tine::grain limit) const {
    is_stable ? tine::parallel_stable_sort(data, less, limit)
              : tine::parallel_sort(data, less, limit);
  }
};

inline constexpr sorter unstable_sorter{false, false};
inline constexpr sorter stable_sorter{true, false};
inline constexpr std::array all_sorters{unstable_sorter, stable_sorter, sorter{false, true},
                                        sorter{true, true}};

/// McIlroy's "killer adversary for quicksort". Keys are indices into values that it fixes as late
/// as it can, in such a way that every pivot comes out small. For one thread at a time.
class adversary {
 public:
  explicit adversary(int size) : values_(static_cast<std::size_t>(size), size), unfixed_(size) {
    // Otherwise it would answer a check for sorted input with "yes".
    values_[0] = 1;
    values_[1] = 0;
  }

  bool less(int a, int b) {
    ++comparisons_;
    if (value(a) == unfixed_ && value(b) == unfixed_) value(a == candidate_ ? a : b) = fixed_++;
    if (value(a) == unfixed_) {
      candidate_ = a;
    } else if (value(b) == unfixed_) {
      candidate_ = b;
    }
    return value(a) < value(b);
  }

  [[nodiscard]] long comparisons() const { return comparisons_; }

  /// Plain input on which the sort does the same again.
  [[nodiscard]] items killer_input() const {
    items input;
    for (const int key : values_) input.push_back({key, static_cast<int>(input.size())});
    return input;
  }

 private:
  int& value(int key) { return values_[static_cast<std::size_t>(key)]; }

  std::vector<int> values_;
  int unfixed_;
  int fixed_ = 2;
  int candidate_ = 0;
  long comparisons_ = 0;
};

/// Sorts `size` keys against an adversary, and returns it.
[[nodiscard]] inline adversary sort_against_adversary(sorter sort, int size,
                                                      tine::grain limit = {}) {
  adversary opponent(size);
  const auto less = [&](int a, int b) { return opponent.less(a, b); };
  items data = make_items(shape::ascending, size, 1);
  tine::pool(1).run([&] { sort(data, key_order(&less), limit); });
  return opponent;
}

}  // namespace tine::test
