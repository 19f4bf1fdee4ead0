#include "service/ranked_queue.hpp"

#include <new>
#include <tuple>

namespace tine::detail {

void ranked_queue::push(ticket& added) noexcept {
  try {
    levels_[added.priority].push_back(added);
  } catch (const std::bad_alloc&) {
    added.priority = 0;  // better to lose its rank than the task
    levels_.find(0)->second.push_back(added);
  }
}

void ranked_queue::erase(ticket& queued) noexcept {
  intrusive_list<ticket>::erase(queued);
  if (queued.priority == 0) return;
  const auto level = levels_.find(queued.priority);
  if (level->second.empty()) levels_.erase(level);
}

ticket* ranked_queue::first() const noexcept {
  ticket* best = nullptr;
  for (const auto& [priority, tickets] : levels_) {
    best = first_of(best, tickets.front());
    if (best != nullptr && ageing_.count() == 0) break;
  }
  return best;
}

ticket* ranked_queue::most_expendable() const noexcept {
  auto lowest = levels_.rbegin();
  if (lowest->second.empty()) ++lowest;  // it was level 0
  return lowest != levels_.rend() ? lowest->second.front() : nullptr;
}

ticket* ranked_queue::first_of(ticket* a, ticket* b) const noexcept {
  if (a == nullptr || b == nullptr) return a != nullptr ? a : b;
  double lead = static_cast<double>(a->priority) - b->priority;
  if (lead == 0) return a->arrival < b->arrival ? a : b;
  // Both age at the same rate, so their order does not depend on the present time.
  if (ageing_.count() != 0) lead += std::chrono::duration<double>(b->due - a->due) / ageing_;
  return lead > 0 ? a : b;
}

ticket* ranked_queue::more_expendable(ticket* a, ticket* b) noexcept {
  if (a == nullptr || b == nullptr) return a != nullptr ? a : b;
  return std::tie(a->priority, a->arrival) < std::tie(b->priority, b->arrival) ? a : b;
}

}  // namespace tine::detail
