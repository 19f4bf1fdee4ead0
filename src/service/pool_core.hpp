#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <utility>

#include "scheduler/scheduler.hpp"
#include "tine/service/pool.hpp"

namespace tine::detail {

/// A scheduler, and what the pool around it adds. Every scheduler is one of these.
class pool_core final : public scheduler {
 public:
  pool_core(std::size_t worker_count, std::function<void(std::exception_ptr)> handler)
      : scheduler(worker_count), on_error(std::move(handler)) {}

  [[nodiscard]] static pool_core& current() { return static_cast<pool_core&>(current_scheduler()); }

  std::atomic<pool*> handle{nullptr};
  const std::function<void(std::exception_ptr)> on_error;
};

}  // namespace tine::detail
