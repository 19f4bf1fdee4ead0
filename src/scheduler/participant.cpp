#include "scheduler/participant.hpp"

#include <utility>

#include "platform/process.hpp"
#include "scheduler/helping.hpp"
#include "scheduler/scheduler.hpp"

namespace tine::detail {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local participant* held_here = nullptr;
const fork_hook forget_participants([] { held_here = nullptr; });

}  // namespace

void lane::ring() noexcept {
  auto& self = static_cast<participant&>(*this);
  if (self.host.meter == nullptr) [[likely]] {
    self.host.sleep.announce_fork(self);
    return;
  }

  // The bell stays armed, so every push comes here.
  const span_meter::pause forking;
  if (const auto pushed = deque.sight(); pushed && deque.steal(*pushed)) {
    forking.signal(&pushed->item.either());
    shelve(self, pushed->item);
  }
}

participant::participant(scheduler& pool, tenancy initial, std::uint64_t seed)
    : host(pool), tenant(initial), trace(pool.tracing), random_(seed) {}

participant* participant::first_held() noexcept { return held_here; }

participant* participant::held_in(const scheduler& pool) noexcept {
  participant* held = held_here;
  while (held != nullptr && &held->host != &pool) held = held->next_held_;
  return held;
}

void participant::attach(parker& own) noexcept {
  if (rest.parker != &own) rest.parker = &own;  // a store would evict a line that thieves read
  next_held_ = std::exchange(held_here, this);
}

void participant::detach() noexcept {
  participant** link = &held_here;
  while (*link != this) link = &(*link)->next_held_;
  *link = next_held_;
}

void participant::enter() noexcept {
  if (entered_++ != 0) return;
  host.sleep.take_seat();
  if (!is_worker()) trace.enter(trace_kind::caller);
}

void participant::leave() noexcept {
  if (--entered_ != 0) return;
  if (!is_worker()) trace.enter(trace_kind::idle);
  bell.arm();
  host.sleep.give_up_seat();
}

}  // namespace tine::detail
