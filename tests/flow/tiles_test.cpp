#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <latch>
#include <limits>
#include <mutex>
#include <stdexcept>
#include <vector>

#include <tine/tine.hpp>

#include "support/any_input.hpp"
#include "support/cancelling.hpp"
#include "support/pool_test.hpp"
#include "support/tracked.hpp"

namespace tine::test {
namespace {

TINE_POOL_SUITE(Tiles);
TINE_PARALLEL_POOL_SUITE(ParallelTiles);

using axis = interval<int>;

/// Counts the visits to each cell of a box.
class visits {
 public:
  visits(axis planes, axis rows, axis columns)
      : planes_(planes),
        rows_(rows),
        columns_(columns),
        counts_(planes.size() * rows.size() * columns.size()) {}

  void add(int i, int j, int k) {
    ++counts_.at((offset(planes_, i) * rows_.size() + offset(rows_, j)) * columns_.size() +
                 offset(columns_, k));
  }

  void add(axis planes, axis rows, axis columns) {
    EXPECT_NE(planes.size() * rows.size() * columns.size(), 0U);
    for (const int i : planes) {
      for (const int j : rows) {
        for (const int k : columns) add(i, j, k);
      }
    }
  }

  [[nodiscard]] bool all_are(int count) const {
    return std::ranges::count(counts_, count) == std::ssize(counts_);
  }

 private:
  static std::size_t offset(axis along, int index) {
    if (index < along.first() || index >= along.last()) throw std::out_of_range("not in the box");
    return static_cast<std::size_t>(index - along.first());
  }

  axis planes_;
  axis rows_;
  axis columns_;
  std::vector<int> counts_;
};

axis any_axis(int longest) {
  const int first = pick(-50, 50);
  return {first, first + pick(-1, longest)};
}

void visit_twice(axis rows, axis columns, tile_size<2> size) {
  visits seen({0, 1}, rows, columns);
  parallel_for(rows, columns, [&](int j, int k) { seen.add(0, j, k); }, size);
  EXPECT_TRUE(seen.all_are(1));
  parallel_for_tiles(rows, columns, [&](axis j, axis k) { seen.add({0, 1}, j, k); }, size);
  EXPECT_TRUE(seen.all_are(2));
}

TEST_P(Tiles, cover_any_rectangle_once) {
  for_any_input(pool(), [] {
    visit_twice(any_axis(40), any_axis(40),
                pick(0, 1) == 0 ? tile_size<2>() : tile_size(pick(1, 45), pick(1, 45)));
  });
}

TEST_P(Tiles, cover_any_box_once) {
  for_any_input(pool(), [] {
    const axis planes = any_axis(12);
    const axis rows = any_axis(12);
    const axis columns = any_axis(12);
    const auto size =
        pick(0, 1) == 0 ? tile_size<3>() : tile_size(pick(1, 14), pick(1, 14), pick(1, 14));
    visits seen(planes, rows, columns);
    parallel_for(planes, rows, columns, [&](int i, int j, int k) { seen.add(i, j, k); }, size);
    EXPECT_TRUE(seen.all_are(1));
    parallel_for_tiles(
        planes, rows, columns, [&](axis i, axis j, axis k) { seen.add(i, j, k); }, size);
    EXPECT_TRUE(seen.all_are(2));
  });
}

TEST_P(Tiles, of_automatic_size_cover_the_loop_around_each_threshold) {
  pool().run([] {
    for (const int threshold : {1, 16 * workers(), 16384}) {
      for (const int width : {threshold - 1, threshold, threshold + 1}) {
        for (const int height : {1, 16 * workers(), 16 * workers() + 1}) {
          std::atomic<std::uint64_t> area = 0;
          parallel_for_tiles(axis(0, height), axis(0, width),
                             [&](axis i, axis j) { area += i.size() * j.size(); });
          EXPECT_EQ(area, height * width);
        }
      }
    }
  });
}

TEST_P(Tiles, of_a_given_size_form_a_grid_from_the_first_corner) {
  std::mutex lock;
  std::vector<std::array<int, 4>> tiles;
  const auto note = [&](axis i, axis j) {
    const std::scoped_lock held(lock);
    tiles.push_back({i.first(), i.last(), j.first(), j.last()});
  };
  pool().run([&] { parallel_for_tiles(axis(-1, 4), axis(10, 17), note, tile_size(3, 4)); });
  std::ranges::sort(tiles);
  EXPECT_EQ(tiles,
            (decltype(tiles){{-1, 2, 10, 14}, {-1, 2, 14, 17}, {2, 4, 10, 14}, {2, 4, 14, 17}}));
}

TEST_P(Tiles, reach_the_limits_of_any_integer_type) {
  using wide = std::numeric_limits<std::int64_t>;
  constexpr std::uint64_t most = std::numeric_limits<std::uint64_t>::max();
  pool().run([] {
    std::atomic<long> sum = 0;
    parallel_for(interval(std::int8_t{-128}, std::int8_t{127}), interval(most - 3, most),
                 [&](std::int8_t i, std::uint64_t j) { sum += i * static_cast<long>(most - j); });
    EXPECT_EQ(sum, -255 * 6);

    for (const tile_size<2> size : {tile_size<2>(), tile_size(most, most / 2)}) {
      std::atomic<std::uint64_t> area = 0;  // modulo 2^64, where (2^64 - 1)^2 is 1
      parallel_for_tiles(
          interval(wide::min(), wide::max()), interval(0, most),
          [&](auto i, auto j) { area += i.size() * j.size(); }, size);
      EXPECT_EQ(area, 1U);
    }
  });
}

TEST(TileArguments, are_refused_with_the_reason) {
  using testing::HasSubstr;
  EXPECT_THAT(thrown_message<std::invalid_argument>([] { return tile_size(4, 0); }),
              HasSubstr("tile_size must be at least 1, but one is 0"));
  EXPECT_THAT(thrown_message<std::invalid_argument>([] { return tile_size(-2, 1U, 1L); }),
              HasSubstr("-2"));
  EXPECT_THAT(thrown_message<std::out_of_range>([] { return interval(-1, 5U); }),
              HasSubstr("first = -1"));
  static_assert(!std::constructible_from<tile_size<2>, int, int, int>);
  static_assert(std::ranges::sized_range<axis>);
}

TEST_P(Tiles, stop_a_vast_loop_at_an_exception) {
  const interval vast(0, std::numeric_limits<std::int64_t>::max());
  const auto fail_at_the_corner = [](std::int64_t i, std::int64_t j) {
    if (i == 0 && j == 0) throw test_error(7);
  };
  EXPECT_EQ(thrown_id([&] { pool().run([&] { parallel_for(vast, vast, fail_at_the_corner); }); }),
            7);
}

TEST_P(Tiles, nest_and_may_wait_for_one_another) {
  std::atomic<int> calls = 0;
  tine::latch all_started(12);
  const auto inner = [&](int, int) {
    all_started.arrive_and_wait();
    parallel_for(axis(0, 5), axis(0, 6), [&](int, int) { ++calls; });
  };
  pool().run([&] { parallel_for(axis(0, 3), axis(0, 4), inner, tile_size(1, 1)); });
  EXPECT_EQ(calls, 12 * 30);
}

TEST_P(Tiles, do_not_start_in_a_cancelled_scope) {
  const auto loop = [] { parallel_for(axis(0, 3), axis(0, 3), [](int, int) { ADD_FAILURE(); }); };
  EXPECT_THROW(pool().run([&] { in_cancelled_scope(loop); }), cancelled);
}

TEST_P(ParallelTiles, overlap_two_slow_elements) {
  std::latch both(2);
  pool().run(
      [&] { parallel_for(axis(0, 1), axis(0, 2), [&](int, int) { both.arrive_and_wait(); }); });
  EXPECT_TRUE(both.try_wait());
}

}  // namespace
}  // namespace tine::test
