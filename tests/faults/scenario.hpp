// Uses of tine that must come through a shortage. Each run of one has a process to itself.

#pragma once

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <source_location>
#include <span>
#include <string_view>
#include <system_error>
#include <typeinfo>

#include <tine/tine.hpp>

#include "faults/faults.hpp"
#include "support/tracked.hpp"

namespace tine::test {

struct scenario {
  std::string_view name;
  /// Runs outside `host`, which has started. It may end by any exception that `survives` takes.
  void (*play)(pool& host);
};

[[nodiscard]] std::span<const scenario> work_scenarios();
[[nodiscard]] std::span<const scenario> pool_scenarios();

/// Ends the process unless `holds`. It allocates nothing.
inline void expect(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: this does not hold\n", where.file_name(), where.line());
  std::abort();
}

/// Calls `action`, and returns false if it reports a shortage in one of the documented ways.
template <std::invocable Action>
bool survives(Action action) {
  try {
    action();
    return true;
  } catch (const std::bad_alloc&) {
    expect(has_refused());
  } catch (const std::system_error&) {
    expect(has_refused());
  } catch (const error& failure) {
    if (typeid(failure) != typeid(error)) throw;
    expect(has_refused());
  }
  return false;
}

/// Whether `action` throws an `Error`.
template <class Error, std::invocable Action>
bool throws(Action action) {
  try {
    action();
  } catch (const Error&) {
    return true;
  }
  return false;
}

/// Tasks that a pool has taken, less those that have run or been dropped. It must end at 0.
inline constinit std::atomic<int> owed_tasks{0};

/// A task that is owed from when `post_duty` returns.
struct duty {
  void operator()() const { --owed_tasks; }
  tracked capture{};
};

inline void post_duty(pool& host) {
  host.post(duty());
  ++owed_tasks;
}

}  // namespace tine::test
