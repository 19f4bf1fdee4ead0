// Clients send requests to a manager, which hands them to servers. Each is a task that reads a
// channel: simulation.hpp has the clients and servers, and manager.hpp the manager.

#include <cstddef>
#include <iostream>
#include <limits>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <tine/tine.hpp>

#include "dispatcher/report.hpp"
#include "dispatcher/scenario.hpp"
#include "dispatcher/simulation.hpp"
#include "dispatcher/strategy.hpp"
#include "flags.hpp"

namespace dispatcher {
namespace {

/// Runs and checks one simulation, and returns its row of the table.
std::string simulate(const scenario& setup, const workload& requests, bool logged) {
  const auto received = simulation(setup, requests, logged).run();
  check_exactly_once(requests, received);
  return table_row(setup, received);
}

std::vector<scenario> variants_of(const scenario& chosen) {
  std::vector<scenario> variants;
  for (const int servers : std::set{1, 3, 5, chosen.servers}) {
    for (const std::string_view name : strategy_names) {
      scenario& variant = variants.emplace_back(chosen);
      variant.servers = servers;
      variant.strategy = name;
    }
  }
  return variants;
}

void run(const scenario& chosen) {
  static_cast<void>(strategy_named(chosen.strategy));  // refuses a bad one before any output
  const workload requests = make_workload(chosen);
  const std::string logged_row = simulate(chosen, requests, true);

  const std::vector<scenario> variants = variants_of(chosen);
  std::vector<std::string> rows(variants.size());
  const auto fill_row = [&](std::size_t i) {
    const scenario& setup = variants[i];
    const bool has_run = setup.servers == chosen.servers && setup.strategy == chosen.strategy;
    rows[i] = has_run ? logged_row : simulate(setup, requests, false);
  };
  tine::parallel_for(0, rows.size(), fill_row, tine::grain{1});

  std::cout << '\n' << table_heading;
  for (const std::string& row : rows) std::cout << row;
  std::cout << "\nIn all " << rows.size() << " runs, each of the "
            << chosen.clients * chosen.requests << " requests was answered exactly once.\n";
}

}  // namespace
}  // namespace dispatcher

int main(int argc, char** argv) {
  dispatcher::scenario setup;
  return example::run_with_flags(
      argc, argv,
      "Usage: dispatcher [FLAG...]\n"
      "Clients send requests that cost 20 to 200 ms, up to a second apart, to a manager. It hands\n"
      "them to servers of weights (speeds) 3, 2, 1, 3, 2..., and moves those that fail or time\n"
      "out. One run is logged. A table then compares each strategy on 1, 3 and 5 servers.\n",
      {{"clients", &setup.clients, "how many clients", 1, 500},
       {"requests", &setup.requests, "how many requests each client sends", 1, 200},
       {"managers", &setup.managers, "how many managers share the clients and servers", 1, 50},
       {"servers", &setup.servers, "how many servers the logged run has", 1, 100},
       {"strategy", &setup.strategy,
        "for the logged run: first-idle, round-robin, random, least-loaded, weighted, or priority "
        "(urgent requests first)"},
       {"failure-rate", &setup.failure_rate, "the chance that an attempt fails", 0, 1},
       {"timeout", &setup.timeout, "simulated ms that an attempt may take", 0, 1e9},
       {"attempts", &setup.attempts, "attempts before the answer is an error", 1, 20},
       {"seed", &setup.seed, "fixes the requests and which attempts fail", 0,
        std::numeric_limits<int>::max()},
       {"time-scale", &setup.time_scale, "real seconds for each simulated second", 0.001, 100}},
      [&] { tine::default_pool().run([&] { dispatcher::run(setup); }); });
}
