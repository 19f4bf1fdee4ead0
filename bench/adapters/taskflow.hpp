#pragma once

#include <pthread.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <taskflow/taskflow.hpp>

#include "adapters/results.hpp"
#include "harness/harness.hpp"

namespace bench {

/// threads() workers. A caller from outside only waits for them.
inline tf::Executor& taskflow_executor() {
  static tf::Executor executor = [] {
    // A waiting worker runs any task on top of its own, and overflows 8 MiB on the tree UTS T3.
    // Taskflow has no setting for that, so this changes the default for all later threads.
    pthread_attr_t roomy;
    pthread_attr_init(&roomy);
    pthread_attr_setstacksize(&roomy, std::size_t{1} << 30U);
    pthread_setattr_default_np(&roomy);
    pthread_attr_destroy(&roomy);
    return tf::Executor(static_cast<std::size_t>(threads()));
  }();
  return executor;
}

struct taskflow_adapter {
  static constexpr const char* name = "taskflow";

  template <class Root>
  static void enter(const Root& root) {
    taskflow_executor().async([&] { root(); }).get();
  }

  template <class Left, class Right>
  static results<Left, Right> join(Left left, Right right) {
    results<Left, Right> both;
    tf::TaskGroup group = taskflow_executor().task_group();
    group.silent_async([&] { both.second = right(); });
    both.first = left();
    group.corun();
    return both;
  }

  template <class Term>
  static std::int64_t sum(int count, const Term& term) {
    if (count == 1) return term(0);
    std::atomic<std::int64_t> others = 0;
    const auto add_term = [&](int i) { others += term(i); };  // so that a task fits std::function
    tf::TaskGroup group = taskflow_executor().task_group();
    for (int i = 1; i < count; ++i) group.silent_async([&add_term, i] { add_term(i); });
    const std::int64_t own = term(0);
    group.corun();
    return own + others;
  }
};

}  // namespace bench
