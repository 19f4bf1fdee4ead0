#include <atomic>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "tine/service/pool.hpp"

namespace tine {
namespace {

// Never destroyed, so that static destructors can use it and `exit` does not wait for it.
constinit std::atomic<pool*> started{nullptr};
constinit std::mutex starting;

/// Returns false if it has started already.
bool start_default_pool(pool_options options) {
  const std::scoped_lock held(starting);
  if (started.load(std::memory_order_relaxed) != nullptr) return false;
  started.store(new pool(std::move(options)), std::memory_order_release);
  return true;
}

}  // namespace

pool& default_pool() {
  if (started.load(std::memory_order_acquire) == nullptr) [[unlikely]]
    start_default_pool({});
  return *started.load(std::memory_order_acquire);
}

void configure_default_pool(pool_options options) {
  if (!start_default_pool(std::move(options))) {
    throw std::logic_error("tine: configure_default_pool must come before the pool's first use");
  }
}

detail::scheduler& detail::default_scheduler() { return scheduler_of(default_pool()); }

}  // namespace tine
