// What is simulated: the cast, and the requests that the clients will send.
#pragma once

#include <chrono>
#include <cstddef>
#include <random>
#include <string>
#include <vector>

namespace dispatcher {

/// All times are simulated ones, unless they say otherwise.
using millis = std::chrono::duration<double, std::milli>;

struct scenario {
  int clients = 10;
  int requests = 5;  ///< From each client.
  int managers = 1;
  int servers = 3;
  std::string strategy = "first-idle";
  double failure_rate = 0.1;  ///< Of each attempt.
  double timeout = 300;       ///< For each attempt, in milliseconds.
  int attempts = 3;
  int seed = 1;
  double time_scale = 1;  ///< Real time for each unit of simulated time.
};

struct request {
  std::size_t client = 0;
  std::size_t number = 0;  ///< Among that client's.
  millis sent_at{};
  millis cost{};  ///< On a server of weight 2.
  bool urgent = false;

  /// For each attempt. Drawn beforehand, so that every strategy has the same luck.
  std::vector<bool> fails{};

  /// Such as "3.1": client 3's first.
  [[nodiscard]] std::string name() const {
    return std::to_string(client + 1) + '.' + std::to_string(number + 1);
  }
};

/// By client, and then in the order of sending.
using workload = std::vector<std::vector<request>>;

[[nodiscard]] inline workload make_workload(const scenario& setup) {
  std::mt19937 random(static_cast<unsigned>(setup.seed));
  std::uniform_real_distribution<double> interval(0, 1000);
  std::uniform_real_distribution<double> cost(20, 200);
  std::bernoulli_distribution urgent(0.25);
  std::bernoulli_distribution failure(setup.failure_rate);

  workload all(static_cast<std::size_t>(setup.clients));
  for (std::size_t client = 0; client < all.size(); ++client) {
    millis time{};
    for (int i = 0; i < setup.requests; ++i) {
      time += millis(interval(random));
      request next{client, all[client].size(), time, millis(cost(random)), urgent(random)};
      for (int n = 0; n < setup.attempts; ++n) next.fails.push_back(failure(random));
      all[client].push_back(next);
    }
  }
  return all;
}

/// A server's speed: 3, 2, 1, 3, 2 and so on. They differ so that the strategy matters.
[[nodiscard]] inline int weight_of(std::size_t server) { return 3 - static_cast<int>(server % 3); }

}  // namespace dispatcher
