#include "scheduler/scheduler.hpp"

#include <algorithm>
#include <string>

namespace tine::detail {

scheduler::scheduler(std::size_t worker_count) : sleep(*this, worker_count) {
  workers.reserve(worker_count);
  while (workers.size() < worker_count) {
    workers.push_back(std::make_unique<worker>(participants.add_worker()));
  }
}

void scheduler::start(std::size_t stack_size) {
  for (const std::unique_ptr<worker>& own : workers) {
    const std::string name = "tine-" + std::to_string(own->self.index);
    threads_.emplace_back(name, stack_size, [this, stack_size, started = own.get()] {
      started->main(stack_size);
      const std::scoped_lock held(progress_lock_);
      if (--running_threads_ == 0) progress_.notify_all();
    });
    const std::scoped_lock held(progress_lock_);
    ++running_threads_;
  }
}

void scheduler::shutdown() noexcept {
  const auto until = [this](auto reached) { await(waiter::unfailing{}, reached); };
  const auto idle = [this] { return is_idle(); };

  injected.close();
  until(idle);
  participants.close();
  until([this] { return !participants.has_visitors(); });
  until(idle);

  // From here on only a worker can add work, and it does not stop while it sees any.
  workers.front()->spawned.close();
  shelves.close();
  stopping_.store(true, std::memory_order_release);
  sleep.wake_all();
  until([this] { return running_threads_ == 0 && is_idle(); });

  const std::scoped_lock held(threads_mutex_);
  threads_.clear();
}

void scheduler::wait_idle() {
  throw_if_cancelled();
  if (await(wait_options{}, [this] { return is_idle(); }) == wake_reason::cancelled) {
    throw_cancelled();
  }
}

bool scheduler::accept(task& added, task::origin from) noexcept {
  worker* const caller = worker::current();
  worker* const own = caller != nullptr && &caller->self.host == this ? caller : nullptr;
  bool queued = from == task::origin::spawned && own != nullptr && own->spawned.push(added);
  if (!queued) queued = injected.push(added);
  if (!queued && (from == task::origin::continued || is_entered())) {
    queued = (own != nullptr ? own : workers.front().get())->spawned.push(added);  // draining
  }
  if (queued) sleep.announce_submission();
  return queued;
}

void scheduler::count_finished(std::atomic<std::uint64_t>& counter) noexcept {
  // Sequentially consistent, like `watchers_`: either we see the watcher or it sees this count.
  counter.fetch_add(1, std::memory_order_seq_cst);
  if (watchers_.load(std::memory_order_seq_cst) == 0 || has_submissions()) return;
  const std::scoped_lock held(progress_lock_);
  if (is_idle()) progress_.notify_all();
}

void scheduler::see_off(participant& visitor) noexcept {
  if (roster::try_vacate(visitor)) return;
  const std::scoped_lock held(progress_lock_);
  visitor.tenant.store(participant::tenancy::closed, std::memory_order_release);
  progress_.notify_all();
}

bool scheduler::is_entered() const noexcept {
  const participant* const own = participant::held_in(*this);
  return own != nullptr && own->is_entered();
}

bool scheduler::has_submissions() noexcept {
  return injected.may_have_tasks() ||
         std::ranges::any_of(workers, [](auto& own) { return own->spawned.may_have_tasks(); });
}

/// Both sums only grow, and the first is never the greater. So if it is read first and they are
/// equal, they were equal at the moment between.
bool scheduler::is_idle() noexcept {
  std::uint64_t ended = withdrawn.load(std::memory_order_seq_cst);
  for (const auto& own : workers) ended += own->finished.load(std::memory_order_seq_cst);
  std::uint64_t admitted = injected.admitted();
  for (const auto& own : workers) admitted += own->spawned.admitted();
  return ended == admitted;
}

template <class How, std::predicate Reached>
wake_reason scheduler::await(How how, Reached reached) {
  while (true) {
    waiter self(how);
    std::unique_lock held(progress_lock_);
    watchers_.fetch_add(1, std::memory_order_seq_cst);
    const wake_reason why = reached() ? wake_reason::none : progress_.wait(held, self);
    watchers_.fetch_sub(1, std::memory_order_relaxed);
    if (why != wake_reason::signalled) return why;
  }
}

}  // namespace tine::detail
