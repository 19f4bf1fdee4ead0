// Property tests over random sequences, by RapidCheck.

#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <functional>
#include <sstream>

#include <tine/tine.hpp>

#include "sequences/inputs.hpp"
#include "support/seed.hpp"

namespace tine::test {

/// Checks `property` in `pool`, on inputs of every shape and on grains small enough to take short
/// inputs down the parallel paths. A failure is shrunk to a short input.
inline void for_random_inputs(tine::pool& pool, int cases,
                              const std::function<void(const items&, tine::grain)>& property) {
  const auto one_case = [&] {
    const auto form = *rc::gen::inRange<int>(0, all_shapes.size()).as("shape");
    const int size = *rc::gen::inRange(0, 700).as("size");
    const int seed = *rc::gen::inRange(1, 1 << 30).as("seed");
    const int grain = *rc::gen::inRange(0, 5).as("grain, or 0 for none");
    property(make_items(static_cast<shape>(form), size, static_cast<unsigned>(seed)),
             grain == 0 ? tine::grain() : tine::grain(grain));
  };
  const rc::detail::TestParams parameters{
      .seed = announce_seed(), .maxSuccess = cases, .maxSize = 200};
  const rc::detail::TestResult result = pool.run(
      [&] { return rc::detail::checkTestable(one_case, rc::detail::TestMetadata(), parameters); });
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

/// Fails the case in hand. `RC_ASSERT` would compile a printer for every type that it compares.
inline void require(bool holds, const char* expectation) {
  if (!holds) RC_FAIL(expectation);
}

}  // namespace tine::test
