#include "scheduler/span_meter.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "platform/stopwatch.hpp"

namespace tine::detail {
namespace {

/// About what it takes to move a job to another core and to report back.
constexpr std::chrono::microseconds burden{2};

constinit thread_local stopwatch strand_clock;

void keep_longer(span_meter::path& kept, span_meter::path other) noexcept {
  kept = {std::max(kept.length, other.length), std::max(kept.burdened, other.burdened)};
}

}  // namespace

void span_meter::pause::begin() const noexcept { paused_->stop_clock(); }
void span_meter::pause::end() const noexcept { paused_->start_clock(awaited_); }

void span_meter::pause::signal(const void* event) const noexcept {
  if (paused_ == nullptr) return;
  const std::scoped_lock held(paused_->meter_->mutex_);
  if (path* const reached = paused_->meter_->event_at(event)) {
    *reached = paused_->own_.longest;
    reached->burdened += burden;
  }
}

void span_meter::strand::end() noexcept {
  stop_clock();
  const std::scoped_lock held(meter_->mutex_);
  totals& all = meter_->totals_;
  all.work += own_.work;
  all.laps += own_.laps;
  ++all.strands;
  keep_longer(all.longest, own_.longest);
  if (path* const joined = sink_ != nullptr ? meter_->event_at(sink_) : nullptr) {
    keep_longer(*joined, own_.longest);
  }
}

void span_meter::strand::stop_clock() noexcept {
  const auto lap = std::max(strand_clock.lap() - meter_->overhead_, std::chrono::nanoseconds(1));
  running = nullptr;
  own_.work += lap;
  own_.longest.length += lap;
  own_.longest.burdened += lap;
  ++own_.laps;
}

void span_meter::strand::start_clock(const void* after) noexcept {
  if (after != nullptr) {
    const std::scoped_lock held(meter_->mutex_);
    if (const auto event = meter_->events_.extract(after))
      keep_longer(own_.longest, event.mapped());
  }
  running = this;
  strand_clock.restart();
}

span_meter::totals span_meter::take() {
  const std::scoped_lock held(mutex_);
  return std::exchange(totals_, {});
}

/// Null if there is no memory for it, which loses one dependence and no work.
span_meter::path* span_meter::event_at(const void* address) noexcept {
  try {
    return &events_[address];
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

}  // namespace tine::detail
