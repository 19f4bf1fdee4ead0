/* The least that a test needs, in what C99 and C++11 have in common. */

#ifndef TINE_TEST_CHECKS_H
#define TINE_TEST_CHECKS_H

/* NOLINTBEGIN(modernize-*,readability-implicit-bool-conversion): this is C */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tine/tine.h>

static inline void check_at(int holds, const char* condition, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: expected %s; the last error is \"%s\"\n", line, condition,
          tine_last_error());
  abort();
}

#define CHECK(condition) check_at(condition, #condition, __LINE__)
#define CHECK_OK(call) CHECK((call) == TINE_OK)
#define CHECK_FAILS(call, code, text) \
  CHECK((call) == (code) && strstr(tine_last_error(), text) != NULL)

#define RUN(test, ...) (puts(#test), fflush(stdout), test(__VA_ARGS__))

static inline tine_pool* make_pool(size_t workers) {
  tine_pool_options options = TINE_POOL_OPTIONS_INIT;
  tine_pool* pool = NULL;
  options.workers = workers;
  CHECK_OK(tine_pool_create(&options, &pool));
  return pool;
}

/* NOLINTEND(modernize-*,readability-implicit-bool-conversion) */

#endif
