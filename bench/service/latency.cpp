// The time from `submit` until `get` returns, on an outside thread. When "busy", each request
// follows the one before at once; when "idle", the workers have had time to fall asleep.

#include <chrono>
#include <future>
#include <string>
#include <thread>

#include <tine/tine.hpp>

#include "harness/harness.hpp"
#include "service/executors.hpp"
#include "service/rows.hpp"

namespace bench {
namespace {

int round_trip(tine::pool& pool, int request) {
  return pool.submit([request] { return request; }).get();
}

template <class Executor>
int round_trip(Executor& executor, int request) {
  // A promise owned by its task cannot be destroyed during `set_value`. A plain pointer keeps the
  // task small enough for `std::function` to hold without allocating.
  auto* reply = new std::promise<int>;
  std::future<int> result = reply->get_future();
  executor.post([reply, request] {
    reply->set_value(request);
    delete reply;
  });
  return result.get();
}

template <class Executor>
sampled_body sample_round_trips(std::chrono::milliseconds pause) {
  return [=](benchmark::State& state) {
    Executor executor(threads());
    latencies samples;
    for (int request = 0; state.KeepRunning(); ++request) {
      std::this_thread::sleep_for(pause);
      const auto start = std::chrono::steady_clock::now();
      const int reply = round_trip(executor, request);
      samples.emplace_back(std::chrono::steady_clock::now() - start);
      check(reply == request, "the reply to this request");
    }
    return samples;
  };
}

void add_round_trips(const std::string& row, int samples, std::chrono::milliseconds pause) {
  add_latencies(row, samples,
                {{"tine", sample_round_trips<tine::pool>(pause)},
                 {"tbb", sample_round_trips<tbb_executor>(pause)},
                 {"mutex_pool", sample_round_trips<mutex_pool>(pause)}});
}

}  // namespace

void add_latency_rows() {
  add_round_trips("submit_get_busy", 5'000, std::chrono::milliseconds(0));
  add_round_trips("submit_get_idle", 200, std::chrono::milliseconds(2));
}

}  // namespace bench
