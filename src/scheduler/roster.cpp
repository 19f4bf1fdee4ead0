#include "scheduler/roster.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "tine/error.hpp"

namespace tine::detail {
namespace {

using tenancy = participant::tenancy;

/// Where this thread last found a vacancy. Going back there keeps that lane in its cache.
[[gnu::tls_model("initial-exec")]] constinit thread_local std::size_t last_vacancy = 0;

bool change_tenancy(participant& visitor, tenancy from, tenancy to) noexcept {
  return visitor.tenant.load(std::memory_order_relaxed) == from &&
         visitor.tenant.compare_exchange_strong(from, to, std::memory_order_acq_rel);
}

}  // namespace

participant& roster::add_worker() {
  participant& added = add();
  ++workers_;
  return added;
}

participant& roster::admit_visitor() {
  const std::span<participant* const> known = visitors();
  for (std::size_t tried = 0; tried < known.size(); ++tried, ++last_vacancy) {
    if (last_vacancy >= known.size()) last_vacancy = 0;
    participant& candidate = *known[last_vacancy];
    if (change_tenancy(candidate, tenancy::vacant, tenancy::held)) return candidate;
  }
  return add();
}

bool roster::try_vacate(participant& visitor) noexcept {
  return change_tenancy(visitor, tenancy::held, tenancy::vacant);
}

void roster::close() noexcept {
  const std::scoped_lock held(mutex_);
  if (std::exchange(closed_, true)) return;
  for (participant* const visitor : visitors()) {
    while (!change_tenancy(*visitor, tenancy::vacant, tenancy::closed) &&
           !change_tenancy(*visitor, tenancy::held, tenancy::held_while_closing)) {
    }
  }
}

bool roster::has_visitors() const noexcept {
  return std::ranges::any_of(visitors(), [](const participant* visitor) {
    return visitor->tenant.load(std::memory_order_acquire) != tenancy::closed;
  });
}

participant& roster::add() {
  const std::scoped_lock held(mutex_);
  if (closed_) throw rejected("tine: the pool has been shut down");
  const std::size_t index = owned_.size();
  if (index == most_participants) {
    throw error("tine: more than " + std::to_string(most_participants) +
                " threads are inside one pool");
  }
  if (arrays_.empty() || index == arrays_.back().size()) {
    std::vector<participant*> larger(2 * index + 8);
    std::ranges::copy(all(), larger.begin());
    entries_.store(arrays_.emplace_back(std::move(larger)).data(), std::memory_order_release);
  }
  participant& added = *owned_.emplace_back(std::make_unique<participant>(host_, index));
  arrays_.back()[index] = &added;
  size_.store(index + 1, std::memory_order_seq_cst);
  return added;
}

}  // namespace tine::detail
