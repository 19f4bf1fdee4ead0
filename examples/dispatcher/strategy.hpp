// The ways to choose a server.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "dispatcher/scenario.hpp"

namespace dispatcher {

enum class strategy {
  first_idle,    ///< Requests wait at the manager, oldest first, for the first server that is idle.
  round_robin,   ///< Each server in turn.
  random,        ///< Any server.
  least_loaded,  ///< The server with the fewest requests outstanding.
  weighted,      ///< Each server in turn, as often as its weight says.
  priority,      ///< As `first_idle`, but urgent requests go first.
};

inline constexpr std::array<std::string_view, 6> strategy_names{
    "first-idle", "round-robin", "random", "least-loaded", "weighted", "priority"};

[[nodiscard]] inline strategy strategy_named(std::string_view name) {
  std::string known;
  for (std::size_t i = 0; i < strategy_names.size(); ++i) {
    if (name == strategy_names[i]) return static_cast<strategy>(i);
    known.append(i == 0 ? "" : ", ").append(strategy_names[i]);
  }
  throw std::invalid_argument("--strategy must be one of " + known + ", but is '" +
                              std::string(name) + "'");
}

/// One manager's view of the servers, and its choice among them.
class balancer {
 public:
  explicit balancer(const scenario& setup)
      : kind_(strategy_named(setup.strategy)),
        load_(static_cast<std::size_t>(setup.servers)),
        random_(static_cast<unsigned>(setup.seed)) {
    for (int round = 0; round < (kind_ == strategy::weighted ? weight_of(0) : 1); ++round) {
      for (std::size_t server = 0; server < load_.size(); ++server) {
        if (weight_of(server) > round) rota_.push_back(server);
      }
    }
  }

  /// Waiting requests are handed out from the lowest rank up.
  [[nodiscard]] int rank_of(const request& waiting) const {
    return kind_ == strategy::priority && waiting.urgent ? 0 : 1;
  }

  /// Whether `assign` could succeed for some request.
  [[nodiscard]] bool has_room() const {
    return !waits_for_idle() || std::ranges::find(load_, 0) != load_.end();
  }

  /// The server for a request that has `tried` some already, or nothing if it must wait.
  [[nodiscard]] std::optional<std::size_t> assign(const std::vector<std::size_t>& tried) {
    const std::size_t server = choose(least_tried(tried));
    if (waits_for_idle() && load_[server] != 0) return std::nullopt;
    ++load_[server];
    return server;
  }

  void release(std::size_t server) { --load_[server]; }

  [[nodiscard]] bool is_idle() const { return std::ranges::max(load_) == 0; }

 private:
  [[nodiscard]] bool waits_for_idle() const {
    return kind_ == strategy::first_idle || kind_ == strategy::priority;
  }

  /// Those that have not had it, or once all have, the one that had it longest ago.
  [[nodiscard]] std::vector<std::size_t> least_tried(const std::vector<std::size_t>& tried) const {
    if (tried.size() >= load_.size()) return {tried[tried.size() - load_.size()]};
    std::vector<std::size_t> fresh;
    for (std::size_t server = 0; server < load_.size(); ++server) {
      if (std::ranges::find(tried, server) == tried.end()) fresh.push_back(server);
    }
    return fresh;
  }

  std::size_t choose(const std::vector<std::size_t>& allowed) {
    if (kind_ == strategy::random) {
      return allowed[std::uniform_int_distribution<std::size_t>(0, allowed.size() - 1)(random_)];
    }
    if (kind_ == strategy::round_robin || kind_ == strategy::weighted) {
      while (true) {
        const std::size_t server = rota_[turn_++ % rota_.size()];
        if (std::ranges::binary_search(allowed, server)) return server;
      }
    }
    return std::ranges::min(allowed, {}, [&](std::size_t server) { return load_[server]; });
  }

  strategy kind_;
  std::vector<int> load_;  // requests outstanding, by server
  std::vector<std::size_t> rota_;
  std::size_t turn_ = 0;
  std::mt19937 random_;
};

}  // namespace dispatcher
