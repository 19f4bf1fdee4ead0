// A producer, several workers and a consumer, joined by bounded channels and under one timeout.
// They look for the number, up to a limit, whose Collatz sequence is the longest.

#include <tine/tine.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <string_view>

#include "command_line.hpp"

namespace {

struct sequence {
  std::uint32_t start = 1;
  int steps = 0;
};

struct progress {
  std::uint32_t checked = 0;
  sequence longest;
};

sequence follow(std::uint32_t start) {
  int steps = 0;
  for (std::uint64_t n = start; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) ++steps;
  return {.start = start, .steps = steps};
}

void produce(std::uint32_t limit, tine::channel<std::uint32_t>& starts) {
  for (std::uint32_t start = 1; start <= limit; ++start) starts.send(start);
  starts.close();
}

void work(tine::channel<std::uint32_t>& starts, tine::channel<sequence>& results) {
  tine::task_group workers;
  for (std::size_t i = 0; i < tine::current_pool().size(); ++i) {
    workers.run([&] {
      for (const std::uint32_t start : starts) results.send(follow(start));
    });
  }
  workers.wait();
  results.close();
}

void consume(tine::channel<sequence>& results, progress& so_far) {
  for (const sequence& found : results) {
    ++so_far.checked;
    const sequence& best = so_far.longest;
    if (found.steps > best.steps || (found.steps == best.steps && found.start < best.start)) {
      so_far.longest = found;
    }
  }
}

// If one stage throws or the caller is cancelled, the group ends the waits of all the others.
void search(std::uint32_t limit, progress& so_far) {
  tine::channel<std::uint32_t> starts(256);
  tine::channel<sequence> results(256);
  tine::task_group stages;
  stages.run([&] { produce(limit, starts); });
  stages.run([&] { work(starts, results); });
  stages.run([&] { consume(results, so_far); });
  stages.wait();
}

void run(std::string_view argument) {
  const std::uint32_t limit = example::parse_count(argument, 4'000'000'000);
  progress so_far;
  try {
    tine::with_timeout(std::chrono::seconds(2), [&] { search(limit, so_far); });
  } catch (const tine::timed_out&) {
    std::cout << "timed out\n";
  }
  std::cout << "checked " << so_far.checked << " numbers\n"
            << "longest: " << so_far.longest.steps << " steps from " << so_far.longest.start
            << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_main(
      argc, argv,
      {.usage =
           "Usage: producer_consumer [LIMIT]\n"
           "Finds the number up to LIMIT with the longest Collatz sequence, or the best in 2 s.\n",
       .default_argument = "1000000",
       .run = run});
}
