#pragma once

#include "scheduler/backoff.hpp"
#include "scheduler/participant.hpp"
#include "tine/scheduler/completion.hpp"
#include "tine/scheduler/job.hpp"

namespace tine::detail {

// Each steal looks once at every other deque, and postpones `idle` if it saw work but got none.

/// For a worker with no open join: takes any job, unless the pool is crowded.
[[nodiscard]] job_ref steal_any(participant& thief, backoff& idle) noexcept;

/// For a joiner: takes only a job that `awaited` cannot complete without.
[[nodiscard]] job_ref steal_descendant(participant& thief, const completion& awaited,
                                       backoff& idle) noexcept;

/// Whether `steal_descendant` has anything to try.
[[nodiscard]] bool sees_descendant(participant& thief, const completion& awaited) noexcept;

}  // namespace tine::detail
