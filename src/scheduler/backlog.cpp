#include "scheduler/backlog.hpp"

#include <mutex>

#include "scheduler/parker.hpp"
#include "tine/scheduler/group_core.hpp"

namespace tine::detail {

job_ref shelf::pop() noexcept {
  job* const oldest = jobs_.pop_front();
  stocked_.store(!jobs_.empty(), std::memory_order_relaxed);
  if (oldest == nullptr) return {};
  return oldest->is_fork ? job_ref(static_cast<fork_job&>(*oldest))
                         : job_ref(static_cast<child_job&>(*oldest));
}

job_ref shelf::take() noexcept {
  if (!is_stocked()) return {};
  const std::scoped_lock held(lock_);
  return pop();
}

bool shelf::take_back(job& wanted) noexcept {
  const std::scoped_lock held(lock_);
  if (!intrusive_list<job>::is_linked(wanted)) return false;
  intrusive_list<job>::erase(wanted);
  return true;
}

bool shelf::empty() noexcept {
  const std::scoped_lock held(lock_);
  return jobs_.empty();
}

bool backlog::try_put(job_ref item, bool refusable) noexcept {
  group_core* const group = item.is_child() ? item.child().group : nullptr;
  shelf& target = group != nullptr ? group->children() : forks_;
  job& added = group != nullptr ? static_cast<job&>(item.child()) : item.fork();
  added.is_fork = group == nullptr;
  if (added.is_fork) item.fork().done.mark_shelved();

  std::unique_lock listing(lock_, std::defer_lock);
  std::unique_lock held(target.lock_);
  if (target.listed_in_ == nullptr) {
    held.unlock();
    listing.lock();
    held.lock();
  }
  // Workers stop only when no shelf is listed, so a late sight of `closed_` loses nothing.
  if (refusable && closed_.load(std::memory_order_relaxed)) return false;
  if (target.listed_in_ == nullptr) {
    target.listed_in_ = this;
    target.used_.store(true, std::memory_order_relaxed);
    listed_.push_back(target);
    any_listed_.store(true, std::memory_order_seq_cst);
  }
  target.jobs_.push_back(added);
  target.stocked_.store(true, std::memory_order_relaxed);
  // Under the lock: after it the child can be taken, and its group may end.
  if (group != nullptr) group->done.nudge();
  return true;
}

job_ref backlog::take() noexcept {
  if (!may_have_jobs()) return {};
  const std::scoped_lock listing(lock_);
  while (shelf* const first = listed_.front()) {
    const std::scoped_lock held(first->lock_);
    const job_ref taken = first->pop();
    if (first->jobs_.empty()) {
      unlist(*first);
    } else {
      intrusive_list<shelf>::erase(*first);
      listed_.push_back(*first);
    }
    if (taken) return taken;
  }
  return {};
}

void backlog::forget(shelf& dying) noexcept {
  std::unique_lock held(dying.lock_);
  backlog* const owner = dying.listed_in_;
  if (owner == nullptr) return;
  held.unlock();
  const std::scoped_lock listing(owner->lock_);
  if (dying.listed_in_ != nullptr) owner->unlist(dying);
}

void backlog::close() noexcept {
  const std::scoped_lock listing(lock_);
  closed_.store(true, std::memory_order_relaxed);
}

void backlog::unlist(shelf& listed) noexcept {
  intrusive_list<shelf>::erase(listed);
  listed.listed_in_ = nullptr;
  if (listed_.empty()) any_listed_.store(false, std::memory_order_seq_cst);
}

}  // namespace tine::detail
