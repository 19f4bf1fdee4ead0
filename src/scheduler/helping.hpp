#pragma once

#include "scheduler/participant.hpp"
#include "tine/scheduler/completion.hpp"
#include "tine/scheduler/job.hpp"
#include "tine/scheduler/shelf.hpp"

namespace tine::detail {

/// Returns once `awaited` is done. Meanwhile it runs that work's descendants and nothing else,
/// including those on `children`, which may be null. Only if one of them waits does it wait too.
void help_until_done(participant& self, completion& awaited, shelf* children) noexcept;

/// Returns once `awaited` is done, without helping or holding a worker.
void wait_until_done(completion& awaited) noexcept;

/// Moves a job that `self` has taken from its own deque to where idle workers will find it.
void shelve(participant& self, job_ref job) noexcept;

/// Shelves everything in `self`'s deque.
void hand_off_jobs(participant& self) noexcept;

}  // namespace tine::detail
