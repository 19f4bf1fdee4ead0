#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <limits>
#include <mutex>
#include <optional>
#include <utility>

namespace bench {

/// The textbook queue between threads, with the interface of `tine::channel`.
template <class T>
class locked_queue {
 public:
  explicit locked_queue(std::ptrdiff_t capacity = std::numeric_limits<std::ptrdiff_t>::max())
      : capacity_(capacity) {}

  void send(T item) {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [this] { return std::ssize(items_) < capacity_; });
    items_.push_back(std::move(item));
    lock.unlock();
    has_items_.notify_one();
  }

  /// Returns nothing once the queue is closed and drained.
  std::optional<T> receive() {
    std::unique_lock lock(mutex_);
    has_items_.wait(lock, [this] { return closed_ || !items_.empty(); });
    if (items_.empty()) return std::nullopt;
    std::optional<T> item(std::move(items_.front()));
    items_.pop_front();
    lock.unlock();
    has_room_.notify_one();
    return item;
  }

  /// Call it after the last `send`.
  void close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    has_items_.notify_all();
  }

 private:
  std::ptrdiff_t capacity_;
  std::mutex mutex_;
  std::condition_variable has_room_;
  std::condition_variable has_items_;
  std::deque<T> items_;
  bool closed_ = false;
};

}  // namespace bench
