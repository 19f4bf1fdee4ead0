/* The C interface, from strict C99. */

#include <semaphore.h>

#include "checks.h"

static int succeed(void* unused) {
  (void)unused;
  return 0;
}

static int return_value(void* value) { return *(int*)value; }

static int increment(void* counter) {
  ++*(int*)counter;
  return 0;
}

static tine_stats stats_of(tine_pool* pool) {
  tine_stats stats = TINE_STATS_INIT;
  CHECK_OK(tine_pool_stats(pool, &stats));
  return stats;
}

static int submit_and_wait(tine_pool* pool, tine_task_function function, void* argument) {
  tine_future* future = NULL;
  int result = tine_submit(pool, function, argument, &future);
  if (result == TINE_OK) result = tine_future_wait(future);
  tine_future_destroy(future);
  return result;
}

typedef struct {
  tine_pool* pool;
  int n;
  long result;
} fib_call;

static int fib(void* argument) {
  fib_call* const call = argument;
  fib_call left = {call->pool, call->n - 1, 0};
  fib_call right = {NULL, call->n - 2, 0};
  const int result = call->n < 2 ? TINE_OK : tine_join(call->pool, fib, &left, fib, &right);
  call->result = call->n < 2 ? call->n : left.result + right.result;
  return result;
}

static void joins_nest(tine_pool* pool) {
  fib_call call = {pool, 18, 0};
  CHECK_OK(fib(&call));
  CHECK(call.result == 2584);
}

static void a_join_runs_both_and_returns_the_first_real_failure(tine_pool* pool) {
  int codes[] = {7, -1, TINE_CANCELLED};
  int runs = 0;
  CHECK_FAILS(tine_join(pool, return_value, &codes[0], increment, &runs), 7, "returned 7");
  CHECK(runs == 1);
  CHECK(tine_join(pool, return_value, &codes[1], return_value, &codes[0]) == -1);
  CHECK(tine_join(pool, return_value, &codes[2], return_value, &codes[0]) == 7);
}

static int mark(int64_t begin, int64_t end, void* marks) {
  for (int64_t i = begin; i < end; ++i) ++((char*)marks)[i + 500];
  return end - begin > 16;
}

static int fail_at_77(int64_t begin, int64_t end, void* unused) {
  (void)unused;
  return begin <= 77 && 77 < end ? 5 : 0;
}

static void a_loop_covers_its_range_once_or_says_why_not(tine_pool* pool) {
  char marks[1000] = {0};
  CHECK_OK(tine_parallel_for(pool, -500, 500, 16, mark, marks));
  CHECK_OK(tine_parallel_for(pool, 9, -9, 0, mark, marks));
  for (size_t i = 0; i < sizeof marks; ++i) CHECK(marks[i] == 1);
  CHECK_OK(tine_parallel_for(pool, INT64_MAX - 99, INT64_MAX, 0, fail_at_77, NULL));
  CHECK(tine_parallel_for(pool, 0, 100000, 0, fail_at_77, NULL) == 5);
}

static int wait_for_a_chain(void* length) {
  return --*(int*)length == 0 ? 3 : submit_and_wait(NULL, wait_for_a_chain, length);
}

static void tasks_wait_for_tasks_in_their_own_pool_and_are_counted(tine_pool* pool) {
  int length = 50;
  int runs = 0;
  CHECK(submit_and_wait(pool, wait_for_a_chain, &length) == 3);
  CHECK_OK(tine_submit(pool, increment, &runs, NULL));
  CHECK_OK(tine_pool_wait_idle(pool));
  const tine_stats stats = stats_of(pool);
  CHECK(runs == 1 && stats.submitted == 51 && stats.failed == 50 && stats.completed == 1);
}

static int wait_for_own_pool(void* unused) {
  (void)unused;
  return tine_pool_wait_idle(NULL);
}

static void a_failure_that_a_task_passes_on_keeps_its_message(tine_pool* pool) {
  CHECK_FAILS(submit_and_wait(pool, wait_for_own_pool, NULL), TINE_INVALID_CALL, "its own pool");
}

static void null_arguments_are_named(tine_pool* pool) {
  CHECK_FAILS(tine_pool_create(NULL, NULL), TINE_INVALID_ARGUMENT, "created is NULL");
  CHECK_FAILS(tine_pool_stats(pool, NULL), TINE_INVALID_ARGUMENT, "stats");
  CHECK_FAILS(tine_submit(pool, NULL, NULL, NULL), TINE_INVALID_ARGUMENT, "function");
  CHECK_FAILS(tine_join(pool, succeed, NULL, NULL, NULL), TINE_INVALID_ARGUMENT, "second");
  CHECK_FAILS(tine_parallel_for(pool, 0, 1, 0, NULL, NULL), TINE_INVALID_ARGUMENT, "body");
  CHECK_FAILS(tine_future_wait(NULL), TINE_INVALID_ARGUMENT, "future");
  CHECK_FAILS(tine_future_wait_for(NULL, 0), TINE_INVALID_ARGUMENT, "future");
  CHECK_FAILS(tine_future_cancel(NULL), TINE_INVALID_ARGUMENT, "future");
  tine_future_destroy(NULL);
  tine_pool_destroy(NULL);
}

static void a_pool_resizes_until_it_shuts_down_and_rejects_work(tine_pool* pool) {
  CHECK_OK(tine_pool_resize(pool, 3));
  CHECK_FAILS(tine_pool_resize(pool, (size_t)-1), TINE_INVALID_ARGUMENT, "workers");
  CHECK(stats_of(pool).workers == 3);
  CHECK_OK(tine_pool_shutdown(pool));
  CHECK_FAILS(submit_and_wait(pool, succeed, NULL), TINE_REJECTED, "shut down");
  CHECK(tine_join(pool, succeed, NULL, succeed, NULL) == TINE_REJECTED);
}

static int run_until_cancelled(void* started) {
  sem_post(started);
  while (!tine_stop_requested()) {
  }
  return TINE_CANCELLED;
}

static void futures_time_out_cancel_and_outlive_a_full_pool(tine_pool_options options) {
  tine_pool* pool = NULL;
  tine_future* running = NULL;
  tine_future* queued = NULL;
  int runs = 0;
  sem_t started;
  sem_init(&started, 0, 0);
  options.workers = 1;
  options.queue_capacity = 1;
  options.flags = TINE_REJECT_WHEN_FULL;
  CHECK_OK(tine_pool_create(&options, &pool));
  CHECK_OK(tine_submit(pool, run_until_cancelled, &started, &running));
  sem_wait(&started);
  CHECK_OK(tine_submit(pool, increment, &runs, &queued));

  tine_future* refused = running;
  CHECK_FAILS(tine_submit(pool, increment, &runs, &refused), TINE_REJECTED, "full");
  CHECK(refused == NULL);
  CHECK_FAILS(tine_future_wait_for(running, 1000), TINE_NOT_READY, "not ended");
  CHECK_OK(tine_future_cancel(queued));
  CHECK_OK(tine_future_cancel(running));
  CHECK(tine_future_wait_for(running, INT64_MAX) == TINE_CANCELLED);
  CHECK_OK(tine_pool_wait_idle(pool));
  CHECK(stats_of(pool).cancelled == 2 && stats_of(pool).rejected == 1 && runs == 0);

  tine_pool_destroy(pool);
  CHECK(tine_future_wait(running) == TINE_CANCELLED && tine_future_wait(queued) == TINE_CANCELLED);
  tine_future_destroy(running);
  tine_future_destroy(queued);
}

static void programs_with_older_and_newer_structs_work(tine_pool_options options) {
  tine_pool* pool = NULL;
  options.workers = 3;
  options.stack_size = 1;
  CHECK_FAILS(tine_pool_create(&options, &pool), TINE_INVALID_ARGUMENT, "stack_size");
  options.struct_size = 0;
  CHECK_FAILS(tine_pool_create(&options, &pool), TINE_INVALID_ARGUMENT, "TINE_POOL_OPTIONS_INIT");
  options.struct_size = offsetof(tine_pool_options, stack_size);
  CHECK_OK(tine_pool_create(&options, &pool));

  struct {
    tine_stats known;
    uint64_t added;
  } stats = {TINE_STATS_INIT, 99};
  stats.known.struct_size = offsetof(tine_stats, active);
  stats.known.active = 99;
  CHECK_OK(tine_pool_stats(pool, &stats.known));
  CHECK(stats.known.workers == 3 && stats.known.active == 99);
  stats.known.struct_size = sizeof stats;
  CHECK_OK(tine_pool_stats(pool, &stats.known));
  CHECK(stats.known.workers == 3 && stats.added == 0);
  tine_pool_destroy(pool);

  struct {
    tine_pool_options known;
    uint64_t added;
  } newer = {TINE_POOL_OPTIONS_INIT, 1};
  newer.known.struct_size = sizeof newer;
  CHECK_FAILS(tine_pool_create(&newer.known, &pool), TINE_INVALID_ARGUMENT, "this version lacks");
  CHECK(pool == NULL);
  newer.added = 0;
  CHECK_OK(tine_pool_create(&newer.known, &pool));
  tine_pool_destroy(pool);
  newer.known.flags = 1024;
  CHECK_FAILS(tine_pool_create(&newer.known, &pool), TINE_INVALID_ARGUMENT, "this version lacks");
}

static void the_default_pool_is_configured_once(tine_pool_options options) {
  options.workers = 5;
  CHECK_OK(tine_configure_default_pool(&options));
  joins_nest(NULL);
  CHECK(stats_of(NULL).workers == 5);
  CHECK_FAILS(tine_configure_default_pool(NULL), TINE_INVALID_CALL, "first use");
}

int main(void) {
  const tine_pool_options defaults = TINE_POOL_OPTIONS_INIT;
  const size_t sizes[] = {1, 2, 4, 32};
  CHECK(*tine_last_error() == '\0');
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; ++i) {
    tine_pool* const pool = make_pool(sizes[i]);
    RUN(joins_nest, pool);
    RUN(a_join_runs_both_and_returns_the_first_real_failure, pool);
    RUN(a_loop_covers_its_range_once_or_says_why_not, pool);
    RUN(tasks_wait_for_tasks_in_their_own_pool_and_are_counted, pool);
    RUN(a_failure_that_a_task_passes_on_keeps_its_message, pool);
    RUN(null_arguments_are_named, pool);
    RUN(a_pool_resizes_until_it_shuts_down_and_rejects_work, pool);
    tine_pool_destroy(pool);
  }
  RUN(futures_time_out_cancel_and_outlive_a_full_pool, defaults);
  RUN(programs_with_older_and_newer_structs_work, defaults);
  RUN(the_default_pool_is_configured_once, defaults);
  return 0;
}
