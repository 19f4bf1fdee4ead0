// What the C++ plug-in exports, by a function named "plugin".

#pragma once

#include <semaphore.h>

struct plugin_functions {
  /// What a loop in a static constructor computed, while the loader's lock was held.
  long (*sum_at_load)();

  /// Leaves a task in the default pool. It waits for `go`, and then posts `done`. A `std::latch`
  /// would not do: libstdc++ counts its waiters in a table of which a plug-in has its own copy.
  void (*start_task)(sem_t& go, sem_t& done);

  /// The address of a pool of two workers.
  void* (*own_pool)();

  /// Runs a task in `pool`. Returns "one runtime" if all that it sees agrees, or else the error.
  const char* (*use_pool)(void* pool);

  void* (*default_pool)();
};
