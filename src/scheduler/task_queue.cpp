#include "scheduler/task_queue.hpp"

#include <mutex>
#include <utility>

namespace tine::detail {

bool task_queue::push(task& added) noexcept {
  added.queue_.store(this, std::memory_order_relaxed);
  if (inbox_.push(added)) return true;
  added.queue_.store(nullptr, std::memory_order_relaxed);
  return false;
}

task* task_queue::pop() noexcept {
  if (!may_have_tasks()) return nullptr;
  const std::scoped_lock held(lock_);
  if (tasks_.empty()) collect();
  task* oldest = tasks_.pop_front();
  // The winner of a claim that we lose keeps the task alive until it has had this lock.
  while (oldest != nullptr &&
         oldest->queue_.exchange(nullptr, std::memory_order_relaxed) == nullptr) {
    oldest = tasks_.pop_front();
  }
  update_stocked();
  return oldest;
}

bool task_queue::claim(task& wanted) noexcept {
  task_queue* const queue = wanted.queue_.exchange(nullptr, std::memory_order_relaxed);
  if (queue == nullptr) return false;
  const std::scoped_lock held(queue->lock_);
  queue->collect();
  if (intrusive_list<task>::is_linked(wanted)) intrusive_list<task>::erase(wanted);
  queue->update_stocked();
  return true;
}

std::uint64_t task_queue::admitted() noexcept {
  const std::scoped_lock held(lock_);
  collect();
  return admitted_;
}

void task_queue::claim_withdrawable(intrusive_list<task>& claimed) noexcept {
  const std::scoped_lock held(lock_);
  collect();
  for (task* next = tasks_.front(); next != nullptr;) {
    task& one = *std::exchange(next, tasks_.after(*next));
    if (one.may_be_withdrawn() &&
        one.queue_.exchange(nullptr, std::memory_order_relaxed) != nullptr) {
      intrusive_list<task>::erase(one);
      claimed.push_back(one);
    }
  }
  update_stocked();
}

void task_queue::close() noexcept {
  const std::scoped_lock held(lock_);
  closed_.store(true, std::memory_order_relaxed);
  stocked_.store(true, std::memory_order_relaxed);
  inbox_.close([this](task& added) { append(added); });
  update_stocked();
}

void task_queue::collect() noexcept {
  if (inbox_.empty()) return;
  stocked_.store(true, std::memory_order_relaxed);  // released by the exchange in `take_all`
  inbox_.take_all([this](task& added) { append(added); });
}

void task_queue::append(task& added) noexcept {
  tasks_.push_back(added);
  ++admitted_;
}

void task_queue::update_stocked() noexcept {
  if (tasks_.empty()) stocked_.store(false, std::memory_order_relaxed);
}

}  // namespace tine::detail
