#pragma once

#include "tine/export.hpp"
#include "tine/platform/pinned.hpp"
#include "tine/scheduler/context.hpp"

namespace tine {
class pool;
}

namespace tine::detail {

class participant;
class scheduler;

// Pools own the schedulers, so the service layer defines these two.
[[nodiscard]] TINE_API scheduler& default_scheduler();
[[nodiscard]] TINE_API scheduler& scheduler_of(pool& owner);

/// The scheduler that the calling thread is working in, or else the default one.
[[nodiscard]] TINE_API scheduler& current_scheduler();

/// Makes the calling thread work in a scheduler for this object's lifetime: it gets a lane there,
/// and counts as one of the workers. Visits nest, within a pool and across pools.
class visit : pinned {
 public:
  /// Throws `rejected` if the scheduler has shut down.
  TINE_API explicit visit(scheduler& host);
  TINE_API ~visit();

  /// For a task that is about to wait: gives up its seat in every pool that it is visiting. Returns
  /// what `resume_all` needs.
  [[nodiscard]] static visit* pause_all() noexcept;
  static void resume_all(visit* innermost) noexcept;

 private:
  participant& self_;
  lane* outer_lane_;
  visit* outer_;
  context_frame frame_;
};

}  // namespace tine::detail
