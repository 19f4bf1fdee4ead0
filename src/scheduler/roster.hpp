#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "scheduler/participant.hpp"

namespace tine::detail {

/// All of a pool's participants. The list only grows, and is read without a lock.
class roster : pinned {
 public:
  /// Workers and simultaneous visitors together. The census has 16 bits for each count.
  static constexpr std::size_t most_participants = 32768;

  explicit roster(scheduler& host) noexcept : host_(host) {}

  [[nodiscard]] std::span<participant* const> all() const noexcept {
    // Sequentially consistent, so that the sleep protocol misses no lane that has had a push.
    const std::size_t size = size_.load(std::memory_order_seq_cst);
    return {entries_.load(std::memory_order_acquire), size};
  }

  /// Adds a worker's participant. All workers are added before the first visitor comes.
  participant& add_worker();

  /// Finds or adds a vacant participant. Throws `rejected` once closed, and `error` at the limit.
  participant& admit_visitor();

  /// Vacates a visitor's participant, after which the pool may be gone. Returns false, having done
  /// nothing, if the roster is closing: the caller must then close it and tell whoever waits.
  [[nodiscard]] static bool try_vacate(participant& visitor) noexcept;

  /// Admits no more visitors.
  void close() noexcept;

  /// After `close`: whether any is still inside.
  [[nodiscard]] bool has_visitors() const noexcept;

 private:
  [[nodiscard]] std::span<participant* const> visitors() const noexcept {
    return all().subspan(workers_);
  }

  participant& add();

  std::atomic<participant* const*> entries_{nullptr};
  std::atomic<std::size_t> size_{0};
  std::size_t workers_ = 0;
  scheduler& host_;

  std::mutex mutex_;
  bool closed_ = false;
  std::vector<std::unique_ptr<participant>> owned_;
  std::vector<std::vector<participant*>> arrays_;  // outgrown ones may still be read
};

}  // namespace tine::detail
