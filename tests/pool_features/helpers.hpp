// What the tests of a pool's features share.

#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <tine/tine.hpp>

#include "support/cancelling.hpp"
#include "support/rendezvous.hpp"
#include "support/threads.hpp"
#include "support/tracked.hpp"

namespace tine::test {

using std::chrono::steady_clock;
using testing::HasSubstr;
// NOLINTBEGIN(misc-unused-using-decls): it overlooks literals
using std::chrono_literals::operator""h;
using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""us;
// NOLINTEND(misc-unused-using-decls)

/// One type for most tasks, since each further one costs compile time.
using job = std::function<void()>;
using numbers = std::vector<int>;

inline job nothing() {
  return [] {};
}

inline job forbidden() {
  return [] { ADD_FAILURE() << "this task must not run"; };
}

inline job throwing(int id) {
  return [id] { throw test_error(id); };
}

/// A task that calls `last_words` when its last copy is destroyed.
inline job with_destructor(job body, job last_words) {
  const std::shared_ptr<void> token(nullptr, [run = std::move(last_words)](void*) { run(); });
  return [token, run = std::move(body)] { run(); };
}

/// Waits for a state that no event announces. It has no timeout.
inline void wait_until(const std::function<bool()>& reached) {
  while (!reached()) std::this_thread::sleep_for(100us);
}

inline void wait_until_suspended(const tine::pool& pool, std::size_t count) {
  wait_until([&] { return pool.stats().suspended == count; });
}

/// Calls `attempt` with longer and longer times, until it says that one was long enough to set the
/// scene in. How long that takes depends on the machine's load.
inline void with_enough_time(const std::function<bool(std::chrono::milliseconds)>& attempt) {
  for (auto time = 10ms; !attempt(time);) time *= 2;
}

/// How a task ended, as its submitter sees it.
inline task_outcome outcome_of(future<void>& result) {
  try {
    result.get();
    return task_outcome::completed;
  } catch (const rejected& refusal) {
    return refusal.reason() == rejection::discarded ? task_outcome::discarded
                                                    : task_outcome::rejected;
  } catch (const cancelled&) {
    return task_outcome::cancelled;
  } catch (const timed_out&) {
    return task_outcome::timed_out;
  } catch (...) {
    return task_outcome::failed;
  }
}

/// Why `pool` refuses `task`, if it does.
inline std::optional<rejection> refusal_of(tine::pool& pool, job task = nothing()) {
  try {
    pool.post(std::move(task));
    return std::nullopt;
  } catch (const rejected& refusal) {
    return refusal.reason();
  }
}

/// Records the order in which things happen, on any thread.
class journal {
 public:
  void add(int entry) {
    const std::scoped_lock held(mutex_);
    entries_.push_back(entry);
  }

  job adding(int entry) {
    return [this, entry] { add(entry); };
  }

  numbers entries() {
    const std::scoped_lock held(mutex_);
    return entries_;
  }

 private:
  std::mutex mutex_;
  numbers entries_;
};

/// Keeps what a pool says.
class event_log {
 public:
  std::function<void(const tine::event&)> sink() {
    return [this](const tine::event& happened) {
      const std::scoped_lock held(mutex_);
      events_.push_back(happened);
    };
  }

  std::vector<tine::event> all(event_kind kind) {
    const std::scoped_lock held(mutex_);
    std::vector<tine::event> found = events_;
    std::erase_if(found, [kind](const tine::event& one) { return one.kind != kind; });
    return found;
  }

  /// Waits for the first of a kind.
  tine::event await(event_kind kind) {
    wait_until([&] { return !all(kind).empty(); });
    return all(kind).front();
  }

 private:
  std::mutex mutex_;
  std::vector<tine::event> events_;
};

}  // namespace tine::test
