#include "tine/service/pool.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "platform/cpu.hpp"
#include "platform/thread.hpp"
#include "service/pool_core.hpp"

namespace tine {
namespace {

std::size_t checked_workers(worker_count workers) {
  const std::int64_t count = workers.value();
  if (count < 0 || std::cmp_greater(count, max_workers)) {
    throw std::invalid_argument("tine: workers must be from 1 to " + std::to_string(max_workers) +
                                ", or 0 for automatic, but is " + std::to_string(count));
  }
  return count == 0 ? std::min(detail::available_cpus(), max_workers)
                    : static_cast<std::size_t>(count);
}

std::size_t checked_stack_size(std::size_t size) {
  if (size < std::size_t{64} << 10U || size > std::size_t{1} << 30U) {
    throw std::invalid_argument("tine: stack_size must be from 64 KiB to 1 GiB, but is " +
                                std::to_string(size) + " bytes");
  }
  return size;
}

void refuse_from_inside(const detail::scheduler& core, const std::string& member) {
  if (core.is_entered()) {
    throw std::logic_error("tine: " + member + " was called from inside its own pool, " +
                           "where it would wait for its caller");
  }
}

}  // namespace

pool::pool(pool_options options)
    : pool(std::make_shared<detail::pool_core>(checked_workers(options.workers),
                                               std::move(options.on_error))) {
  // The other constructor has finished, so the destructor cleans up if this throws.
  core_->start(checked_stack_size(options.stack_size));
}

pool::pool(std::shared_ptr<detail::pool_core> core) noexcept : core_(std::move(core)) {
  core_->handle.store(this, std::memory_order_release);
}

pool::~pool() {
  if (!core_->is_entered()) {
    core_->shutdown();
    return;
  }
  // Shutting down would wait for the caller. An heir stands in for this object meanwhile, and a
  // thread that owns it does the waiting.
  try {
    pool* const heir = new pool(core_);
    detail::thread("tine-shutdown", detail::default_stack_size, [heir] { delete heir; }).detach();
  } catch (...) {
    detail::report_failure();  // the pool stays up, so its tasks still run
  }
}

std::size_t pool::size() const noexcept { return core_->workers.size(); }

pool_stats pool::stats() const {
  pool_stats totals;
  for (const detail::participant* const thread : core_->participants.all()) {
    totals.steals += thread->steals.load(std::memory_order_relaxed);
  }
  return totals;
}

void pool::wait_idle() {
  refuse_from_inside(*core_, "wait_idle");
  core_->wait_idle();
}

void pool::shutdown() {
  refuse_from_inside(*core_, "shutdown");
  core_->shutdown();
}

detail::scheduler& detail::scheduler_of(pool& owner) noexcept { return *owner.core_; }

pool& current_pool() {
  return *detail::pool_core::current().handle.load(std::memory_order_acquire);
}

}  // namespace tine
