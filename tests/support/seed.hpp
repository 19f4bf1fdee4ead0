// Seeds for randomised tests.

#pragma once

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <random>
#include <string>

namespace tine::test {

/// Returns `TINE_TEST_SEED` if it is set, or else a new seed. Prints it at once, so that a test
/// that hangs or crashes can be replayed too.
[[nodiscard]] inline std::uint64_t announce_seed() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no test changes the environment while others read it.
  const char* chosen = std::getenv("TINE_TEST_SEED");
  const std::uint64_t seed = chosen != nullptr ? std::stoull(chosen) : std::random_device{}();
  std::cout << "TINE_TEST_SEED=" << seed << '\n' << std::flush;
  return seed;
}

}  // namespace tine::test
