// Ways to make tasks suspend, and to choose where they do.

#pragma once

#include <gtest/gtest.h>

#include <concepts>

#include <tine/tine.hpp>

namespace tine::test {

/// Opens once, for one waiter. Unlike waiting for an `event`, waiting for it suspends a task.
class gate {
 public:
  void open() { opener_.set_value(); }
  void wait() const { opened_.wait(); }

 private:
  promise<void> opener_;
  future<void> opened_ = opener_.get_future();
};

/// Calls `scenario` on a worker, which suspends when it waits, then on this thread, which blocks.
template <std::invocable Scenario>
void from_inside_and_outside(pool& host, Scenario scenario) {
  host.submit(scenario).get();
  host.run(scenario);
}

/// For a pool with one free worker: returns once all earlier tasks have ended or suspended.
inline void let_earlier_tasks_suspend(pool& host) {
  host.submit([] {}).get();
}

/// Keeps a task suspended on a pool's one free worker, so that later tasks there run on fibers.
class suspended_task {
 public:
  explicit suspended_task(pool& host) : ended_(host.submit([this] { released_.wait(); })) {
    let_earlier_tasks_suspend(host);
  }

  suspended_task(const suspended_task&) = delete;
  suspended_task& operator=(const suspended_task&) = delete;

  ~suspended_task() {  // NOLINT(bugprone-exception-escape): ending the program fails the test
    released_.open();
    ended_.wait();
  }

 private:
  gate released_;
  future<void> ended_;
};

}  // namespace tine::test
