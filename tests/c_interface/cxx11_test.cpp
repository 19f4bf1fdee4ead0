// The C interface from C++11, whose callbacks can throw.

#include <atomic>
#include <cstdint>
#include <stdexcept>
#include <thread>

#include "checks.h"

static_assert(__cplusplus == 201103L, "tine::c must not raise the language standard");

namespace {

void lambdas_serve_as_callbacks(tine_pool* pool) {
  std::atomic<std::int64_t> sum(0);
  const auto add = [](std::int64_t begin, std::int64_t end, void* total) {
    for (; begin != end; ++begin) *static_cast<std::atomic<std::int64_t>*>(total) += begin;
    return 0;
  };
  CHECK_OK(tine_parallel_for(pool, 0, 1000, 0, add, &sum));
  CHECK(sum == 499500);
}

void an_exception_becomes_a_code_and_a_message(tine_pool* pool) {
  const auto succeed = [](void*) { return 0; };
  const auto throw_error = [](void*) -> int { throw std::invalid_argument("the user's own"); };
  const auto throw_number = [](std::int64_t, std::int64_t, void*) -> int { throw 42; };
  CHECK_FAILS(tine_join(pool, succeed, nullptr, throw_error, nullptr), TINE_EXCEPTION, "user's");
  CHECK_FAILS(tine_parallel_for(pool, 0, 100, 1, throw_number, nullptr), TINE_EXCEPTION, "unknown");

  tine_future* future = nullptr;
  CHECK_OK(tine_submit(pool, throw_error, nullptr, &future));
  CHECK_FAILS(tine_future_wait(future), TINE_EXCEPTION, "the user's own");
  CHECK_FAILS(tine_future_wait(future), TINE_EXCEPTION, "the user's own");
  tine_future_destroy(future);
}

void each_thread_has_its_own_message(tine_pool* pool) {
  CHECK(tine_future_wait(nullptr) == TINE_INVALID_ARGUMENT);
  std::thread([pool] {
    CHECK(*tine_last_error() == '\0');
    CHECK_FAILS(tine_pool_stats(pool, nullptr), TINE_INVALID_ARGUMENT, "stats");
  }).join();
  CHECK(strstr(tine_last_error(), "future") != nullptr);
}

}  // namespace

int main() {
  for (const unsigned workers : {1U, 2U, 4U, 32U}) {
    tine_pool* const pool = make_pool(workers);
    RUN(lambdas_serve_as_callbacks, pool);
    RUN(an_exception_becomes_a_code_and_a_message, pool);
    RUN(each_thread_has_its_own_message, pool);
    tine_pool_destroy(pool);
  }
}
