#pragma once

#include <atomic>
#include <concepts>
#include <mutex>

#include "platform/process.hpp"

namespace tine::detail {

/// An object with threads of its own, of which a process needs one. It is made on first use, and
/// again in the child of a `fork()`. It is never destroyed, so static destructors can use it and
/// `exit` does not wait for it.
template <class T>
class per_process : pinned {
 public:
  constexpr per_process() noexcept = default;

  /// Null unless this process has made its own.
  [[nodiscard]] T* find() const noexcept {
    entry* const newest = newest_.load(std::memory_order_acquire);
    return newest != nullptr && !newest->origin.is_inherited() ? &newest->object : nullptr;
  }

  /// Calls `make` for it if there is none. If that throws, there still is none.
  template <std::invocable Make>
  T& get(Make make) {
    T* const found = find();
    return found != nullptr ? *found : make_once(make);
  }

  /// Whether `object` is the one of this process or of an ancestor.
  [[nodiscard]] bool has_made(const T& object) const noexcept {
    const entry* made = newest_.load(std::memory_order_acquire);
    while (made != nullptr && &made->object != &object) made = made->older;
    return made != nullptr;
  }

 private:
  struct entry {
    T object;
    const entry* older;
    process_stamp origin;
  };

  template <std::invocable Make>
  [[gnu::noinline, gnu::cold]] T& make_once(Make make) {
    const std::scoped_lock held(making_);
    if (T* const found = find()) return *found;
    auto* const made = new entry{make(), newest_.load(std::memory_order_relaxed), {}};
    newest_.store(made, std::memory_order_release);
    return made->object;
  }

  std::atomic<entry*> newest_{nullptr};
  process_lock making_;
};

}  // namespace tine::detail
