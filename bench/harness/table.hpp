#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace bench {

/// Collects the median of each benchmark, and prints them all at the end with their ratios to tine.
class table final : public benchmark::BenchmarkReporter {
 public:
  /// The label of a benchmark whose counters matter and whose times do not.
  static constexpr const char* untimed_label = "untimed";

  [[nodiscard]] static std::string name_of(const std::string& row, const std::string& runtime) {
    return row + '/' + runtime;
  }

  explicit table(std::string setting) : setting_(std::move(setting)) {}

  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

  /// For each runtime, the geometric mean of its ratios to tine.
  void print_geometric_means() const;

 private:
  struct line {
    std::string row;
    std::string runtime;
    Run median;
    std::optional<double> variation;  // of the wall time: standard deviation over mean
  };

  [[nodiscard]] std::optional<double> ratio_to_tine(const line& peer) const;
  void print(const line& result, bool starts_row) const;

  std::string setting_;
  std::map<std::int64_t, line> lines_;  // in the order of registration
};

}  // namespace bench
