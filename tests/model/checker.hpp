// Runs a few threads through many executions under the Relacy race detector, which picks both the
// interleaving and the stale values that loads return. An execution fails on a false `require`, a
// data race, a deadlock, a livelock, a leak, or an access that is not ordered before its object's
// destruction. Executions are a fixed pseudo-random sample, so a failure always repeats.
//
// What is not modelled:
//  - A load sees one of the last three stores, and never a later one. So an ordering whose only job
//    is to keep a load ahead of another thread's store (`work_deque::make_room`) goes unchecked.
//  - A thread's relaxed store continues its own release sequence, as it did before C++20.
//  - Fences synchronise, where C++ promises only that what precedes them is visible.
//  - A failed compare-exchange reads the newest value, and a futex wake-up synchronises.
//  - Only the policy's `atomic` and `plain` are watched, not other members such as list links.

#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <source_location>

#include "tine/platform/pinned.hpp"

namespace tine::model {

using call_site = std::source_location;

/// A small concurrent program. It is made afresh for each execution.
class scenario : detail::pinned {
 public:
  static constexpr unsigned threads = 4;

  virtual ~scenario() = default;

  /// The body of each thread. One that is not needed returns at once.
  virtual void run(unsigned thread) = 0;

  /// Called when all the threads have ended.
  virtual void verify() {}
};

/// A failure's message is the trace of the execution that failed.
[[nodiscard]] testing::AssertionResult explore(
    unsigned executions, const std::function<std::unique_ptr<scenario>()>& make);

template <std::derived_from<scenario> Scenario, class... Arguments>
[[nodiscard]] testing::AssertionResult holds(unsigned executions, Arguments... arguments) {
  return explore(executions, [&] { return std::make_unique<Scenario>(arguments...); });
}

// The rest is for use inside a scenario.

void require(bool condition, call_site site = call_site::current());

/// A number below `bound`, chosen by the checker.
[[nodiscard]] unsigned choose(unsigned bound);

/// Lets other threads run. A loop that spins calls it.
void spin(call_site site = call_site::current());

/// Both are sequentially consistent fences. Only the heavy one also binds the later sequentially
/// consistent loads of third threads, as `membarrier` does.
void light_fence(call_site site);
void heavy_fence(call_site site);

/// 64 bits of simulated memory, for atomic or for plain access.
class word : detail::pinned {
 public:
  enum class change : std::uint8_t { replace, add, set_bits };

  explicit word(std::uint64_t initial);
  ~word();

  [[nodiscard]] std::uint64_t read(call_site site) const;
  void write(std::uint64_t value, call_site site);

  [[nodiscard]] std::uint64_t load(std::memory_order order, call_site site) const;
  void store(std::uint64_t value, std::memory_order order, call_site site);
  std::uint64_t modify(change how, std::uint64_t operand, std::memory_order order, call_site site);
  bool compare_exchange(std::uint64_t& expected, std::uint64_t desired, bool weak,
                        std::memory_order success, std::memory_order failure, call_site site);

  /// Blocks if the newest value is `expected`, as a futex does. May return for no reason.
  void wait(std::uint64_t expected, call_site site);
  void wake_all(call_site site);

  struct state;

 private:
  state& state_;  // lasts to the end of the execution, to catch a use after destruction
};

class mutex : detail::pinned {
 public:
  mutex();
  ~mutex();

  void lock(call_site site = call_site::current());
  void unlock(call_site site = call_site::current());

 private:
  struct state;

  std::unique_ptr<state> state_;
};

}  // namespace tine::model
