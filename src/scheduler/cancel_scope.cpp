#include "tine/scheduler/cancel_scope.hpp"

#include <mutex>
#include <utility>

#include "platform/own_state.hpp"
#include "scheduler/cancel_node.hpp"
#include "tine/error.hpp"

namespace tine::detail {

alignas(cache_line) constinit std::atomic<std::uint64_t> cancel_epoch{0};

void cancel_scope::inherit(cancel_scope* parent) {
  if (parent != nullptr) inherited_ = parent->node().leak();
}

void cancel_scope::cancel() noexcept {
  std::unique_lock held(lock_);
  if (cancelled_.exchange(true, std::memory_order_relaxed)) return;
  cancel_epoch.fetch_add(1, std::memory_order_release);  // pairs with `stop_requested`
  const auto own = ref_ptr<cancel_node>::share(node_);
  held.unlock();  // this scope may be gone from here on
  if (own) own->cancel();
}

void cancel_scope::reset() noexcept {
  if (!cancelled_.load(std::memory_order_relaxed)) return;
  std::unique_lock held(lock_);
  cancelled_.store(false, std::memory_order_relaxed);
  const auto old = ref_ptr<cancel_node>::adopt(std::exchange(node_, nullptr));
  held.unlock();
  if (old) old->end();
}

void cancel_scope::end() noexcept {
  std::unique_lock held(lock_);
  const auto old = ref_ptr<cancel_node>::adopt(std::exchange(node_, nullptr));
  held.unlock();
  if (old) old->end();
}

void cancel_scope::release_nodes() noexcept {
  end();
  if (inherited_ != nullptr) inherited_->release();
}

bool cancel_scope::inherits_from(cancel_scope& other) noexcept {
  const std::scoped_lock held(other.lock_);
  return inherited_ != nullptr && inherited_ == other.node_;
}

ref_ptr<cancel_node> cancel_scope::node() {
  const std::scoped_lock held(lock_);  // a child's lock is taken before its parent's
  if (node_ == nullptr) {
    auto above = parent_ != nullptr ? parent_->node() : ref_ptr<cancel_node>::share(inherited_);
    node_ = cancel_node::make(std::move(above), cancelled_.load(std::memory_order_relaxed)).leak();
  }
  return ref_ptr<cancel_node>::share(node_);
}

std::stop_token cancel_scope::stop_token() { return node()->stop_token(); }

bool cancel_scope::ask_upwards(std::uint64_t epoch) noexcept {
  cancel_scope* clear = this;
  for (; clear != nullptr && clear->clear_at_.load(std::memory_order_relaxed) != epoch;
       clear = clear->parent_) {
    if (clear->cancelled_.load(std::memory_order_relaxed)) return true;
    if (clear->inherited_ != nullptr && clear->inherited_->is_cancelled()) return true;
  }
  for (cancel_scope* scope = this; scope != clear; scope = scope->parent_) {
    scope->clear_at_.store(epoch, std::memory_order_relaxed);
  }
  return false;
}

cancel_scope* current_scope() noexcept {
  const context& current = *here.context;
  const bool shielded = current.scope == nullptr || exceptions_in_flight() > current.unwinding;
  return shielded ? nullptr : current.scope;
}

void throw_cancelled() { throw cancelled(); }

}  // namespace tine::detail
