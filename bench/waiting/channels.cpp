// Channels. Times are for one round trip of ping-pong, and for one item from 4 senders to 4
// receivers. A single thread often suits Boost.Fiber best, so it is a peer on two threads as well.
// The condition variable needs a thread for each party.

#include <array>
#include <atomic>
#include <cstdint>
#include <string>

#include "harness/harness.hpp"
#include "waiting/hosts.hpp"
#include "waiting/rows.hpp"

namespace bench {
namespace {

struct ping_pong {
  static constexpr std::int64_t operations = 10'000;

  template <class Host>
  static void run(Host& host) {
    typename Host::channel out(1);
    typename Host::channel back(1);
    std::int64_t ball = 0;
    const auto serve = [&] {
      for (std::int64_t trip = 0; trip < operations; ++trip) {
        out.send(ball);
        ball = back.receive().value_or(0);
      }
      out.close();
    };
    const auto reply = [&] {
      while (const auto received = out.receive()) back.send(*received + 1);
    };
    host.run(std::array<routine, 2>{serve, reply});
    check(ball == operations, "one reply to each message");
  }
};

struct four_to_four {
  static constexpr std::int64_t share = 50'000;
  static constexpr std::int64_t operations = 4 * share;

  template <class Host>
  static void run(Host& host) {
    typename Host::channel items(127);
    std::atomic<std::int64_t> total = 0;
    const auto send = [&] {
      for (std::int64_t item = 1; item <= share; ++item) items.send(item);
    };
    const auto receive = [&] {
      std::int64_t sum = 0;
      for (std::int64_t count = 0; count < share; ++count) sum += items.receive().value_or(0);
      total += sum;
    };
    host.run(std::array<routine, 8>{send, send, send, send, receive, receive, receive, receive});
    check(total == operations * (share + 1) / 2, "each item to arrive once");
  }
};

template <class Exchange, class Host, class... Args>
timed_body time_exchange(Args... arguments) {
  return [=](benchmark::State& state) {
    Host host(arguments...);
    while (state.KeepRunningBatch(Exchange::operations)) Exchange::run(host);
  };
}

template <class Exchange>
void add_exchange_rows(const std::string& name) {
  add_timings(name + "_1t", {{"tine", time_exchange<Exchange, tine_host>(1)},
                             {"boost_fiber", time_exchange<Exchange, fiber_host>(1)}});
  add_timings(name + "_2t", {{"tine", time_exchange<Exchange, tine_host>(2)},
                             {"boost_fiber", time_exchange<Exchange, fiber_host>(2)},
                             {"boost_fiber_shared", time_exchange<Exchange, fiber_host>(
                                                        2, fiber_host::scheduler::shared_work)},
                             {"boost_fiber_1_thread", time_exchange<Exchange, fiber_host>(1)},
                             {"condition_variable", time_exchange<Exchange, thread_host>()}});
}

}  // namespace

void add_channel_rows() {
  add_exchange_rows<ping_pong>("ping_pong");
  add_exchange_rows<four_to_four>("four_to_four");
}

}  // namespace bench
