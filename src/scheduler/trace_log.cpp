#include "scheduler/trace_log.hpp"

#include <algorithm>
#include <mutex>
#include <new>
#include <utility>

namespace tine::detail {

void trace_event::set_name(std::string_view full) noexcept {
  std::size_t kept = std::min(full.size(), text.size());
  const auto continues = [](char byte) { return static_cast<unsigned char>(byte) >> 6U == 2; };
  while (kept != 0 && kept < full.size() && continues(full[kept])) --kept;
  length = static_cast<std::uint8_t>(full.copy(text.data(), kept));
}

void trace_log::begin() noexcept {
  const std::scoped_lock held(lock_);
  if (ring_.empty()) append(kind_.load(std::memory_order_relaxed), nullptr, {});
}

trace_log::contents trace_log::take() noexcept {
  std::unique_lock held(lock_);
  contents taken{std::exchange(ring_, {}), std::exchange(overwritten_, 0)};
  held.unlock();
  if (!taken.events.empty()) {
    const auto oldest = static_cast<std::ptrdiff_t>(taken.overwritten % taken.events.size());
    std::ranges::rotate(taken.events, taken.events.begin() + oldest);
  }
  return taken;
}

void trace_log::add(trace_kind kind, const void* subject, std::string_view name) noexcept {
  const std::scoped_lock held(lock_);
  append(kind, subject, name);
}

void trace_log::append(trace_kind kind, const void* subject, std::string_view name) noexcept {
  const std::size_t capacity = capacity_.load(std::memory_order_relaxed);  // again, under the lock
  if (capacity == 0) return;
  try {
    if (ring_.empty()) ring_.reserve(capacity);  // its pages are touched only as it fills
  } catch (const std::bad_alloc&) {
    return;
  }
  trace_event& added =
      ring_.size() < ring_.capacity() ? ring_.emplace_back() : ring_[overwritten_++ % ring_.size()];
  added.time = std::chrono::steady_clock::now();
  added.subject = subject;
  added.kind = kind;
  added.set_name(name);
}

void trace_log::rename_newest() noexcept {
  const std::scoped_lock held(lock_);
  if (ring_.empty()) return;
  trace_event& newest = ring_[(overwritten_ + ring_.size() - 1) % ring_.size()];
  if (newest.kind == trace_kind::task) newest.set_name(name_);
}

}  // namespace tine::detail
