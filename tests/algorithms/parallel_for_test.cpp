// `parallel_for` and `parallel_for_chunks`: bounds, grains, spreading and exceptions.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <latch>
#include <limits>
#include <map>
#include <mutex>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include <tine/tine.hpp>

#include "support/over_aligned.hpp"
#include "support/pool_test.hpp"
#include "support/rendezvous.hpp"
#include "support/tracked.hpp"

namespace tine::test {
namespace {

TINE_POOL_SUITE(Loops);
TINE_PARALLEL_POOL_SUITE(ParallelLoops);

template <class Integer>
constexpr Integer lowest = std::numeric_limits<Integer>::min();
template <class Integer>
constexpr Integer highest = std::numeric_limits<Integer>::max();

constexpr auto never_called = [](auto...) { ADD_FAILURE() << "the body was called"; };

template <class Index, class... Grain>
void expect_the_iterations_of_a_plain_for(Index first, Index last, Grain... grain) {
  std::vector<Index> expected;
  for (Index i = first; i < last; ++i) expected.push_back(i);

  std::mutex mutex;
  std::vector<Index> seen;
  const auto record = [&](auto i) {
    static_assert(std::is_same_v<decltype(i), Index>);
    const std::scoped_lock lock(mutex);
    seen.push_back(i);
  };
  tine::parallel_for(first, last, record, grain...);
  EXPECT_TRUE(std::ranges::is_permutation(seen, expected)) << "from " << +first << " to " << +last;
}

/// Checks that the chunks tile the range, and returns the length of the longest.
template <class Index, class... Grain>
std::uint64_t longest_chunk(Index first, Index last, Grain... grain) {
  std::mutex mutex;
  std::map<Index, Index> chunks;
  const auto record = [&](Index low, Index high) {
    const std::scoped_lock lock(mutex);
    EXPECT_TRUE(low < high && chunks.emplace(low, high).second);
  };
  tine::parallel_for_chunks(first, last, record, grain...);

  std::uint64_t longest = 0;
  for (const auto& [low, high] : chunks) {
    EXPECT_EQ(low, std::exchange(first, high));
    longest = std::max(longest, static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low));
  }
  EXPECT_EQ(first, last);
  return longest;
}

TEST_P(Loops, visit_each_index_once_at_every_length) {
  as_caller_and_as_worker([] {
    for (int length = 1; length <= 70; ++length) {
      expect_the_iterations_of_a_plain_for(-3, length - 3);
      expect_the_iterations_of_a_plain_for(-3, length - 3, tine::grain{3});
    }
    std::vector<int> visits(100'003);
    tine::parallel_for(0, visits.size(), [&](auto i) {
      static_assert(std::is_same_v<decltype(i), std::size_t>);
      ++visits[i];
    });
    EXPECT_TRUE(visits == std::vector<int>(visits.size(), 1));
  });
}

TEST_P(Loops, do_nothing_for_an_empty_or_reversed_range) {
  pool().run([] {
    tine::parallel_for(5, 5, never_called);
    tine::parallel_for(highest<int>, lowest<int>, never_called);
    tine::parallel_for(std::size_t{3}, -1, never_called);
    tine::parallel_for(std::vector<int>(), never_called);
    tine::parallel_for_chunks(5, 5, never_called);
    tine::parallel_for_chunks(9, 2, never_called);
  });
}

TEST_P(Loops, reach_the_limits_of_their_index_type) {
  pool().run([] {
    expect_the_iterations_of_a_plain_for(lowest<std::int8_t>, highest<std::int8_t>);
    expect_the_iterations_of_a_plain_for(lowest<std::uint8_t>, highest<std::uint8_t>,
                                         tine::grain{1'000});
    expect_the_iterations_of_a_plain_for(highest<int> - 100, highest<int>, tine::grain{7});
    expect_the_iterations_of_a_plain_for(lowest<std::int64_t>, lowest<std::int64_t> + 100);
    expect_the_iterations_of_a_plain_for(highest<std::uint64_t> - 100, highest<std::uint64_t>);
  });
}

TEST_P(Loops, cut_a_full_width_range_into_chunks) {
  pool().run([] {
    constexpr std::int64_t huge = std::int64_t{1} << 58;
    EXPECT_LE(longest_chunk(lowest<std::int64_t>, highest<std::int64_t>, tine::grain{huge}),
              std::uint64_t{huge});
    EXPECT_LE(longest_chunk(lowest<std::uint64_t>, highest<std::uint64_t>, tine::grain{huge}),
              std::uint64_t{huge});
    EXPECT_GT(longest_chunk(lowest<int>, highest<int>), 0U);
    for (const std::int64_t beyond : {0, 1}) {  // just too long to be counted in 32 bits
      constexpr std::int64_t length = std::int64_t{1} << 32;
      EXPECT_LE(longest_chunk(-beyond, length, tine::grain{length / 8}), std::uint64_t{length / 8});
      EXPECT_LE(longest_chunk(-beyond, length, tine::grain{length}), std::uint64_t{length});
    }
    EXPECT_GT(longest_chunk(lowest<std::int64_t>, highest<std::int64_t>), 0U);
  });
}

TEST(ALoopThatNobodyRobs, keeps_its_chunks_whole_however_long_it_is) {
  tine::pool one(1);
  int chunks = 0;
  one.run([&] {
    tine::parallel_for_chunks(std::int64_t{0}, std::int64_t{1} << 47,
                              [&](auto, auto) { ++chunks; });
  });
  EXPECT_EQ(chunks, 65'536);
}

TEST_P(Loops, make_no_chunk_longer_than_the_grain) {
  pool().run([] {
    for (const unsigned grain : {1U, 2U, 7U, 64U, 999U, 1'000U, 5'000U}) {
      EXPECT_LE(longest_chunk(-500, 500, tine::grain{grain}), grain);
    }
  });
}

TEST_P(Loops, pass_the_elements_of_a_range_by_reference) {
  pool().run([] {
    std::deque<int> numbers(1'000, 1);
    tine::parallel_for(numbers, [](int& number) { ++number; });
    EXPECT_EQ(numbers, std::deque<int>(1'000, 2));

    std::array<int, 4> some{};
    tine::parallel_for(
        std::span(some).subspan(1, 2), [](int& number) { ++number; }, tine::grain{1});
    EXPECT_EQ(some, (std::array{0, 1, 1, 0}));

    std::atomic<int> sum{0};
    tine::parallel_for(std::views::iota(1, 101), [&](int number) { sum += number; });
    EXPECT_EQ(sum, 5'050);
  });
}

TEST_P(Loops, accept_a_move_only_large_and_over_aligned_body) {
  std::atomic<int> iterations{0};
  pool().run([&] {
    tine::parallel_for(0, 100, [&, capture = over_aligned()](int) {
      capture.expect_aligned();
      ++iterations;
    });
  });
  EXPECT_EQ(iterations, 100);
}

TEST_P(Loops, throw_once_after_all_started_work_when_every_nested_iteration_throws) {
  as_caller_and_as_worker([] {
    std::atomic<int> running{0};
    const auto inner = [&](int) {
      ++running;
      std::this_thread::yield();
      --running;
      throw test_error(1);
    };
    const auto outer = [&](int) { tine::parallel_for(0, 100, inner); };
    for (int round = 0; round < 10; ++round) {
      EXPECT_EQ(thrown_id([&] { tine::parallel_for(0, 100, outer); }), 1);
      EXPECT_EQ(running, 0);
      EXPECT_EQ(tracked::live(), 0);
    }
    expect_the_iterations_of_a_plain_for(0, 100);
  });
}

TEST_P(Loops, skip_what_has_not_started_once_an_iteration_throws) {
  const busy_workers all(pool(), workers());
  int started = 0;
  const auto fail = [&](int) { throw test_error(++started); };
  EXPECT_EQ(
      thrown_id([&] { pool().run([&] { tine::parallel_for(0, 1'000, fail, tine::grain{1}); }); }),
      1);
  EXPECT_EQ(started, 1);
}

TEST_P(Loops, go_on_when_an_iteration_catches_the_failure_of_an_inner_loop) {
  std::atomic<int> caught{0};
  const auto outer = [&](int) {
    caught += thrown_id([] { tine::parallel_for(0, 10, [](int) { throw test_error(1); }); });
  };
  pool().run([&] { tine::parallel_for(0, 50, outer); });
  EXPECT_EQ(caught, 50);
}

TEST_P(Loops, throw_rather_than_return_when_cancelled_part_way) {
  const busy_workers all(pool(), workers());
  pool().run([] {
    task_group group;
    int iterations = 0;
    const auto cancel = [&](int) {
      ++iterations;
      group.cancel();
    };
    group.run([&] {
      EXPECT_THROW(tine::parallel_for(0, 1'000, cancel, tine::grain{1}), tine::cancelled);
    });
    EXPECT_EQ(group.wait(), group_status::cancelled);
    EXPECT_EQ(iterations, 1);
  });
}

TEST_P(ParallelLoops, overlap_two_slow_iterations) {
  as_caller_and_as_worker([] {
    std::latch both_running(2);
    tine::parallel_for(0, 2, [&](int) { both_running.arrive_and_wait(); });
    EXPECT_TRUE(both_running.try_wait());
  });
}

TEST_P(ParallelLoops, give_every_worker_an_iteration_at_grain_one) {
  as_caller_and_as_worker([] {
    std::latch all_running(workers());
    tine::parallel_for(0, workers(), [&](int) { all_running.arrive_and_wait(); }, tine::grain{1});
    EXPECT_TRUE(all_running.try_wait());
  });
}

TEST_P(ParallelLoops, share_out_the_tenth_of_the_range_that_holds_the_cost) {
  constexpr int length = 10'000;
  for (int tenth = 0; tenth < 10; ++tenth) {
    // The first costly iteration lasts until some other thread has started one.
    std::atomic<int> costly_iterations{0};
    std::latch shared(2);
    const auto body = [&](int i) {
      if (i / (length / 10) == tenth && ++costly_iterations <= 2) shared.arrive_and_wait();
    };
    pool().run([&] { tine::parallel_for(0, length, body); });
    EXPECT_EQ(costly_iterations, length / 10);
  }
}

TEST_P(ParallelLoops, leave_no_iteration_behind_one_that_holds_its_thread) {
  constexpr int length = 23;
  for (int slow = 0; slow < length; ++slow) {
    std::latch others(length - 1);
    const auto body = [&](int i) { i == slow ? others.wait() : others.count_down(); };
    pool().run([&] { tine::parallel_for(0, length, body, tine::grain{1}); });
    EXPECT_TRUE(others.try_wait());
  }
}

TEST_P(ParallelLoops, cancel_and_await_a_running_iteration_when_another_throws) {
  as_caller_and_as_worker([] {
    for (const int thrower : {0, 1}) {
      std::latch both_running(2);
      std::atomic<bool> saw_cancellation{false};
      const auto body = [&](int i) {
        both_running.arrive_and_wait();
        if (i != thrower) {
          hold_until_cancelled();
          saw_cancellation = true;
        }
        throw test_error(i);
      };
      EXPECT_EQ(thrown_id([&] { tine::parallel_for(0, 2, body); }), thrower);
      EXPECT_TRUE(saw_cancellation);
    }
  });
}

TEST(LoopArguments, must_not_hold_a_zero_or_negative_grain) {
  for (const int size : {0, -1, lowest<int>}) {
    const std::string message = thrown_message<std::invalid_argument>(
        [&] { tine::parallel_for(0, 10, never_called, tine::grain{size}); });
    EXPECT_THAT(message, testing::HasSubstr("grain"));
  }
}

TEST(LoopArguments, must_fit_their_common_type) {
  EXPECT_THROW(tine::parallel_for(-1, std::size_t{10}, never_called), std::out_of_range);
  EXPECT_THROW(tine::parallel_for_chunks(-5, 5U, never_called), std::out_of_range);
}

}  // namespace
}  // namespace tine::test
