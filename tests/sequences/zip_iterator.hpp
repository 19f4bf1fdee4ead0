// Items stored as two columns, whose iterator gives a proxy, as that of a zip view does.

#pragma once

#include <compare>
#include <cstddef>
#include <iterator>
#include <vector>

#include "sequences/inputs.hpp"

namespace tine::test {

struct item_proxy {
  int* key;
  int* origin;

  operator item() const { return {*key, *origin}; }  // NOLINT(google-explicit-constructor)

  // NOLINTNEXTLINE(misc-unconventional-assign-operator): a proxy is written through while const
  const item_proxy& operator=(item value) const {
    *key = value.key;
    *origin = value.origin;
    return *this;
  }
};

struct zip_iterator {
  using value_type = item;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;

  int* key = nullptr;
  int* origin = nullptr;

  item_proxy operator*() const { return {key, origin}; }
  item_proxy operator[](difference_type n) const { return *(*this + n); }
  friend item iter_move(zip_iterator it) { return *it; }

  zip_iterator operator+(difference_type n) const { return {key + n, origin + n}; }
  zip_iterator operator-(difference_type n) const { return *this + -n; }
  friend zip_iterator operator+(difference_type n, zip_iterator it) { return it + n; }
  difference_type operator-(zip_iterator other) const { return key - other.key; }
  zip_iterator& operator+=(difference_type n) { return *this = *this + n; }
  zip_iterator& operator-=(difference_type n) { return *this += -n; }
  zip_iterator& operator++() { return *this += 1; }
  zip_iterator& operator--() { return *this -= 1; }
  zip_iterator operator++(int) { return ++*this - 1; }
  zip_iterator operator--(int) { return --*this + 1; }
  friend auto operator<=>(zip_iterator, zip_iterator) = default;
};

class columns {
 public:
  explicit columns(const items& rows) : size_(std::ssize(rows)), cells_(2 * rows.size()) {
    for (zip_iterator at = begin(); const item row : rows) *at++ = row;
  }

  [[nodiscard]] zip_iterator begin() const { return {cells_.data(), cells_.data() + size_}; }
  [[nodiscard]] zip_iterator end() const { return begin() + size_; }

 private:
  std::ptrdiff_t size_;
  mutable std::vector<int> cells_;
};

}  // namespace tine::test
