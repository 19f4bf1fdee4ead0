#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace tine::detail {

/// Owns objects that are added one at a time and never removed. It is read without a lock.
template <class T>
class growing_list {
 public:
  [[nodiscard]] std::span<T* const> all() const noexcept {
    // Sequentially consistent, so that the sleep protocol misses no queue that has had a push.
    const std::size_t size = size_.load(std::memory_order_seq_cst);
    return {entries_.load(std::memory_order_acquire), size};
  }

  /// One thread at a time may call it.
  T& add(std::unique_ptr<T> object) {
    const std::size_t index = owned_.size();
    if (arrays_.empty() || index == arrays_.back().size()) {
      std::vector<T*> larger(2 * index + 8);
      std::ranges::copy(all(), larger.begin());
      entries_.store(arrays_.emplace_back(std::move(larger)).data(), std::memory_order_release);
    }
    T& added = *owned_.emplace_back(std::move(object));
    arrays_.back()[index] = &added;
    size_.store(index + 1, std::memory_order_seq_cst);
    return added;
  }

 private:
  std::atomic<T* const*> entries_{nullptr};
  std::atomic<std::size_t> size_{0};
  std::vector<std::unique_ptr<T>> owned_;
  std::vector<std::vector<T*>> arrays_;  // outgrown ones may still be read
};

}  // namespace tine::detail
