// Ways to force an interleaving. They all hold their thread, as long serial code would, and the
// scheduler cannot see them. None has a timeout: a lost wake-up hangs until the test's time limit.

#pragma once

#include <latch>
#include <thread>

#include <tine/tine.hpp>

namespace tine::test {

/// Something that happens once, and that any number of threads may wait for.
class event {
 public:
  void set() { latch_.count_down(); }
  void wait() const { latch_.wait(); }
  [[nodiscard]] bool is_set() const { return latch_.try_wait(); }

 private:
  std::latch latch_{1};
};

/// A `join` whose second branch is always stolen: `kept` starts only once `stolen` has started on
/// another thread. The current pool needs a free worker.
template <class Kept, class Stolen>
auto join_with_theft(Kept kept, Stolen stolen) {
  event theft;
  return tine::join(
      [&]() -> decltype(auto) {
        theft.wait();
        return kept();
      },
      [&]() -> decltype(auto) {
        theft.set();
        return stolen();
      });
}

/// Returns once the loop or group around the caller has been cancelled.
inline void hold_until_cancelled() {
  while (true) {
    try {
      tine::parallel_for(0, 1, [](int) { std::this_thread::yield(); });
    } catch (const tine::cancelled&) {
      return;
    }
  }
}

/// Returns once another thread has begun to shut `host` down.
inline void wait_until_closed(tine::pool& host) {
  try {
    while (true) {
      host.post([] {});
      std::this_thread::yield();
    }
  } catch (const tine::rejected&) {
    return;
  }
}

/// Keeps `count` workers of a pool busy, from the end of its constructor to its destructor.
class busy_workers {
 public:
  busy_workers(tine::pool& pool, int count) : started_(count), ended_(count) {
    for (int i = 0; i < count; ++i) {
      pool.post([this] {
        started_.count_down();
        released_.wait();
        ended_.count_down();
      });
    }
    started_.wait();
  }

  busy_workers(const busy_workers&) = delete;
  busy_workers(busy_workers&&) = delete;
  busy_workers& operator=(const busy_workers&) = delete;
  busy_workers& operator=(busy_workers&&) = delete;

  ~busy_workers() {
    released_.set();
    ended_.wait();
  }

 private:
  std::latch started_;
  std::latch ended_;
  event released_;
};

}  // namespace tine::test
