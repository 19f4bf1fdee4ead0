// The check on a simulation's answers, and its row in the table.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iomanip>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "dispatcher/messages.hpp"
#include "dispatcher/scenario.hpp"
#include "dispatcher/timeline.hpp"

namespace dispatcher {

/// Throws unless each client has received one answer to each of its requests, and nothing else.
inline void check_exactly_once(const workload& requests,
                               const std::vector<std::vector<answer>>& received) {
  for (std::size_t client = 0; client < requests.size(); ++client) {
    for (const request& sent : requests[client]) {
      const auto answers = std::ranges::count(received[client], &sent, &answer::subject);
      if (answers == 1) continue;
      throw std::logic_error("request " + sent.name() + " was answered " + std::to_string(answers) +
                             " times");
    }
    if (received[client].size() != requests[client].size()) {
      throw std::logic_error("client " + std::to_string(client + 1) + " got another's answer");
    }
  }
}

/// By nearest rank, or "-" if there are no latencies.
[[nodiscard]] inline std::string percentile(std::vector<millis> latencies, std::size_t percent) {
  if (latencies.empty()) return "-";
  std::ranges::sort(latencies);
  return timeline::whole(latencies[(latencies.size() * percent + 99) / 100 - 1]);
}

inline constexpr std::string_view table_heading =
    "Latencies are of served requests, in simulated ms; 'urgent' is the p90 of the urgent ones.\n"
    "servers  strategy       served   errors  retries      p50      p90      p99   urgent"
    "  served by each server\n";

[[nodiscard]] inline std::string table_row(const scenario& setup,
                                           const std::vector<std::vector<answer>>& received) {
  std::vector<int> by_server(static_cast<std::size_t>(setup.servers));
  std::vector<millis> latencies;
  std::vector<millis> urgent;
  std::size_t errors = 0;
  std::size_t retries = 0;
  for (const std::vector<answer>& answers : received) {
    for (const answer& one : answers) {
      retries += one.attempts - 1;
      if (!one.server) {
        ++errors;
        continue;
      }
      ++by_server[*one.server];
      latencies.push_back(one.latency);
      if (one.subject->urgent) urgent.push_back(one.latency);
    }
  }

  std::ostringstream row;
  const auto cell = [&](const auto& value) { row << ' ' << std::right << std::setw(8) << value; };
  row << std::setw(7) << setup.servers << "  " << std::left << std::setw(12) << setup.strategy;
  for (const std::size_t count : {latencies.size(), errors, retries}) cell(count);
  for (const std::size_t percent : {50U, 90U, 99U}) cell(percentile(latencies, percent));
  cell(percentile(urgent, 90));
  row << ' ';
  for (const int count : by_server) row << ' ' << count;
  row << '\n';
  return row.str();
}

}  // namespace dispatcher
