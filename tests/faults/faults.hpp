// Makes the system refuse requests: for memory, for a thread, for a stack, or for a stack's guard.

#pragma once

namespace tine::test {

/// Grants the next `granted` requests, from whichever threads, and then refuses `refused` of them.
void plan_faults(long granted, long refused) noexcept;

/// Grants all requests from now on.
void end_faults() noexcept;

[[nodiscard]] bool has_refused() noexcept;

/// How many mappings for stacks have not been given back.
[[nodiscard]] long live_mappings() noexcept;

}  // namespace tine::test
