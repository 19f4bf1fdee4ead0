#pragma once

#include <omp.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/harness.hpp"
#include "harness/tbb.hpp"

namespace bench {

using key = std::uint64_t;
using keys = std::vector<key>;

/// The sizes at which a row runs. The shorter is there to show how the time grows.
inline const std::map<std::string, std::size_t> both_sizes{{"_1e6", 1'000'000},
                                                           {"_1e7", 10'000'000}};

/// The same random-looking bits in every run (the SplitMix64 generator).
[[nodiscard]] inline key random_key(std::size_t index) {
  key bits = (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// Whether an algorithm leaves its input as it was, or needs it restored before each call.
enum class input_is { kept, reordered };

/// The input of a row, and the serial algorithm whose results all runtimes must match.
template <class T>
class workload {
 public:
  /// `work` starts as a copy of `input`, and takes the output. The result is a position or a count.
  using algorithm = std::ptrdiff_t (*)(const std::vector<T>& input, std::vector<T>& work);

  workload(std::size_t size, T (*element)(std::size_t), input_is use, algorithm reference)
      : size_(size), element_(element), use_(use), reference_(reference) {}

  [[nodiscard]] timed_body serial() const { return timed(reference_); }
  [[nodiscard]] timed_body on_tbb(algorithm run) const { return in_tbb_arena(timed(run)); }

  [[nodiscard]] timed_body on_openmp(algorithm run) const {
    return [body = timed(run)](benchmark::State& state) {
      omp_set_num_threads(threads());
      body(state);
    };
  }

  [[nodiscard]] timed_body timed(algorithm run) const {
    return [*this, run](benchmark::State& state) { measure(run, state); };
  }

 private:
  using outcome = std::pair<std::ptrdiff_t, std::size_t>;  // the result, and a hash of the output

  void measure(algorithm run, benchmark::State& state) const {
    std::vector<T> input(size_);
    for (std::size_t i = 0; i < size_; ++i) input[i] = element_(i);
    std::vector<T> work = input;
    std::ptrdiff_t result = 0;
    while (state.KeepRunning()) {
      if (use_ == input_is::reordered) {
        state.PauseTiming();
        work = input;
        state.ResumeTiming();
      }
      result = run(input, work);
    }
    const outcome actual = summarise(result, work);
    if (!expected_->has_value()) {
      work = input;
      *expected_ = summarise(reference_(input, work), work);
    }
    check(actual == *expected_, "the serial algorithm's result and output");
  }

  static outcome summarise(std::ptrdiff_t result, const std::vector<T>& output) {
    std::size_t hash = 0;
    for (const T& element : output) hash = random_key(hash) ^ std::hash<T>()(element);
    return {result, hash};
  }

  std::size_t size_;
  T (*element_)(std::size_t);
  input_is use_;
  algorithm reference_;
  std::shared_ptr<std::optional<outcome>> expected_ = std::make_shared<std::optional<outcome>>();
};

}  // namespace bench
