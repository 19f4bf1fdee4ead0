#include "scheduler/worker.hpp"

#include <algorithm>
#include <thread>

#include "platform/own_state.hpp"
#include "scheduler/scheduler.hpp"
#include "scheduler/stealing.hpp"
#include "scheduler/taken_job.hpp"

namespace tine::detail {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local worker* this_worker = nullptr;

}  // namespace

worker* worker::current() noexcept { return this_worker; }

void worker::main(std::size_t stack_size) noexcept {
  const fiber::body loop_on_a_fiber = []() noexcept {
    this_worker->loop();
    this_worker->carrier_->return_to_own_stack();
  };
  carrier own(stack_size, loop_on_a_fiber, suspended_);
  carrier_ = &own;
  this_worker = this;
  here.lane = &self;
  self.attach(this_parker());
  self.visits = 1;
  self.enter();

  loop();

  set_searching(false);
  self.leave();
  self.detach();
  here.lane = nullptr;
  this_worker = nullptr;
  carrier_ = nullptr;
}

void worker::loop() noexcept {
  backoff idle;
  while (true) {
    if (fiber* const ready = carrier_->next_ready()) {
      set_searching(false);
      carrier_->retire_to(*ready);
      idle.reset();
    } else if (run_new_work(idle) || carrier_->has_ready()) {
      idle.reset();
    } else if (!rest(idle)) {
      return;
    }
  }
}

/// Alternates between tasks and jobs, so that neither can starve the other.
bool worker::run_new_work(backoff& idle) noexcept {
  carrier_->new_work_had_its_turn();
  if (leaves_work_to_another()) {
    std::this_thread::yield();  // it may need this core to get there
    return run_job(idle, false);
  }
  return ++turn_ % 2 == 0 ? run_task() || run_job(idle, true) : run_job(idle, true) || run_task();
}

/// Goes round the three kinds of queue, starting from a different one each time.
bool worker::run_task() noexcept {
  constexpr unsigned kinds = 3;
  for (unsigned i = 0; i < kinds; ++i) {
    const unsigned kind = (turn_ + i) % kinds;
    task* claimed = nullptr;
    if (kind == 0) claimed = host_.injected.pop();
    if (kind == 1) claimed = spawned.pop();
    if (kind == 2) claimed = take_from_others();
    if (claimed != nullptr) {
      set_searching(false);
      run(*claimed);
      return true;
    }
  }
  return false;
}

void worker::run(task& claimed) noexcept {
  {
    const own_state state;
    const fp_override mode(claimed.fp_);
    const context_frame frame(context{.scope = claimed.scope_, .fp = claimed.fp_});
    claimed.run();
  }
  host_.count_finished(finished);
}

bool worker::run_job(backoff& idle, bool from_shelves) noexcept {
  job_ref job;
  if (from_shelves && host_.shelves.may_have_jobs() && !host_.sleep.is_crowded()) {
    job = host_.shelves.take();
  }
  if (!job) job = steal_any(self, idle);
  if (!job) return false;
  set_searching(false);
  const finished_jobs jobs = run_taken(self, job, has_other_work);
  // First: a joiner that leaves the pool would otherwise find no searcher, and wake one.
  set_searching(true);
  jobs.publish();
  return true;
}

bool worker::has_other_work(participant& home) noexcept {
  return this_worker->carrier_->has_ready() || this_worker->spawned.may_have_tasks() ||
         home.host.injected.may_have_tasks();
}

task* worker::take_from_others() noexcept {
  const auto& workers = host_.workers;
  const std::size_t first = self.pick(workers.size());
  for (std::size_t i = 0; i < workers.size(); ++i) {
    worker& other = *workers[first + i - (first + i < workers.size() ? 0 : workers.size())];
    if (&other == this) continue;
    if (task* const claimed = other.spawned.pop()) return claimed;
  }
  return nullptr;
}

/// A task never leaves the thread where it started, and when woken it queues behind whatever runs
/// there. So a worker that holds suspended tasks leaves new work to an idle one that holds fewer.
bool worker::leaves_work_to_another() noexcept {
  constexpr std::size_t most_asked = 8;
  const std::size_t held = suspended_.load(std::memory_order_relaxed);
  if (held == 0 || !(host_.has_submissions() || host_.has_shelved_jobs())) return false;
  const auto& workers = host_.workers;
  const std::size_t first = self.pick(workers.size());
  for (std::size_t i = 0; i < std::min(most_asked, workers.size()); ++i) {
    worker& other = *workers[(first + i) % workers.size()];
    const std::size_t theirs = other.suspended_.load(std::memory_order_relaxed);
    if (theirs + theirs / 8 >= held || !other.searching_.load(std::memory_order_relaxed)) continue;
    if (!other.self.rest.asleep.load(std::memory_order_relaxed)) return true;
    if (host_.sleep.invite(other.self.rest)) return true;
  }
  return false;
}

void worker::set_searching(bool searching) noexcept {
  if (searching_.load(std::memory_order_relaxed) == searching) return;
  searching_.store(searching, std::memory_order_relaxed);
  if (searching) {
    self.bell.arm();
    host_.sleep.start_searching();
  } else {
    host_.sleep.stop_searching();
  }
}

/// Pauses or sleeps, having found no work. Returns false if the worker should end instead.
bool worker::rest(backoff& idle) noexcept {
  set_searching(true);
  if (may_leave()) return host_.has_submissions() || host_.has_shelved_jobs();
  const auto work_came = [&] { return carrier_->has_ready() || host_.injected.may_have_tasks(); };
  if (!host_.sleep.is_crowded() && idle.pause(work_came)) return true;

  carrier_->trim();
  const bool holds_tasks = suspended_.load(std::memory_order_relaxed) != 0;
  host_.sleep.sleep(self.rest, holds_tasks, [&] { return carrier_->has_ready() || may_leave(); });
  idle.reset();
  return true;
}

bool worker::may_leave() const noexcept {
  return host_.is_stopping() && suspended_.load(std::memory_order_relaxed) == 0;
}

}  // namespace tine::detail
