#include "service/pool_core.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "platform/cpu.hpp"

namespace tine::detail {

pool_core::pool_core(pool_options resolved)
    : scheduler(resolved.stack_size),
      options(std::move(resolved)),
      sizer(*this, static_cast<std::size_t>(options.workers.value()), options.adaptive),
      room(*this, housekeeper,
           {.capacity = options.queue_capacity,
            .in_flight = options.max_in_flight,
            .ageing = options.ageing,
            .displaces = options.queue_capacity != 0 &&
                         options.on_full == overflow_policy::discard_oldest}) {
  if (options.pin_workers) cpus_ = available_cpus();
  if (options_need_tickets()) start_issuing_tickets();
}

void pool_core::start() {
  workers.resize(sizer.fewest());
  if (dog.is_on() || sizer.is_on()) housekeeper.start(options.name);
}

void pool_core::start_issuing_tickets() noexcept {
  if (issues_tickets()) return;
  use_source(room);
  issues_tickets_.store(true, std::memory_order_release);
}

bool pool_core::options_need_tickets() const noexcept {
  return options.max_in_flight != 0 || options.filter || options.rate.per_second != 0 ||
         options.ageing.count() != 0 || options.metrics;
}

void pool_core::dispose(ticket& taken) noexcept {
  taken.owner->run_in_context();
  count_finished(withdrawn);
}

std::size_t pool_core::stop_admitting() noexcept {
  room.close();
  close();
  return drop_tickets(true);
}

std::size_t pool_core::drop_queued() noexcept {
  const std::size_t dropped = drop_tickets(false) + withdraw_queued();
  caller_runs_stop.request_stop();
  return dropped;
}

std::size_t pool_core::drop_tickets(bool only_delayed) noexcept {
  std::size_t dropped = 0;
  for (; ticket* const one = room.take_any(only_delayed); ++dropped) dispose(*one);
  return dropped;
}

void pool_core::stop() noexcept {
  stop_admitting();
  shutdown();
  housekeeper.stop();
}

std::string pool_core::thread_name(std::size_t index) const {
  return detail::thread_name(options.name, std::to_string(index));
}

void pool_core::worker_starts(std::size_t index) noexcept {
  if (!cpus_.empty()) user.call("pin_workers", [&] { pin_to_cpu(cpus_[index % cpus_.size()]); });
  if (options.on_worker_start)
    user.call("on_worker_start", [&] { options.on_worker_start(index); });
}

void pool_core::worker_stops(std::size_t index) noexcept {
  if (options.on_worker_stop) user.call("on_worker_stop", [&] { options.on_worker_stop(index); });
}

void pool_core::worker_wakes() noexcept {
  // The worker is in the census by now, so either we see the pause or `take_samples` sees the
  // worker.
  if (sampling_paused_.load() && sampling_paused_.exchange(false)) housekeeper.poke();
}

deadline pool_core::keep_house() noexcept {
  const deadline now = deadline::clock::now();
  while (const auto expired = room.expire_one(now)) {
    if (expired->dropped != nullptr) dispose(*expired->dropped);
    if (expired->to_cancel) expired->to_cancel->cancel();
  }
  const deadline next_sample = dog.is_on() || sizer.is_on() ? take_samples(now) : never;
  return std::min(next_sample, room.next_alarm());
}

/// Samples the workers at intervals while there is work, and not at all while there is none.
deadline pool_core::take_samples(deadline now) noexcept {
  const bool was_paused = next_sample_ == never;
  if (!was_paused && now < next_sample_) return next_sample_;
  const bool was_woken = was_paused && !sampling_paused_.load();

  // Before the samples, so that the last ones before a pause are of an idle pool. Just after a
  // worker has woken there is no pause, or a trickle of tasks would wake the steward for each.
  sampling_paused_.store(!was_woken);
  const bool pauses = !was_woken && sleep.is_quiet();
  if (!pauses) sampling_paused_.store(false);

  std::chrono::nanoseconds interval = std::chrono::nanoseconds::max();
  try {
    if (dog.is_on()) {
      interval = dog.interval();
      for (event& news : dog.check(now)) user.report(std::move(news));
    }
    if (sizer.is_on()) {
      interval = std::min(interval, sizer.interval());
      sizer.check(now);
    }
  } catch (...) {
    user.report(event_kind::thread_failed, {}, std::current_exception());
  }
  next_sample_ = pauses ? never : deadline_after(interval);
  return pauses ? sizer.next_shrink() : next_sample_;
}

}  // namespace tine::detail
