// Loops over two and three axes. Every runtime calls the same compiled kernel on its tiles.

#include <oneapi/tbb/blocked_range2d.h>
#include <oneapi/tbb/blocked_range3d.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include <tine/tine.hpp>

#include "flow/rows.hpp"
#include "harness/harness.hpp"
#include "harness/tbb.hpp"

namespace bench {
namespace {

using axis = tine::interval<std::size_t>;

struct grids {
  explicit grids(std::size_t cells) : in(cells), out(cells) {
    for (std::size_t i = 0; i < cells; ++i) in[i] = static_cast<float>(i * i % 1009);
  }

  std::vector<float> in;
  std::vector<float> out;
};

template <class Range>
axis axis_of(const Range& range) {
  return {range.begin(), range.end()};
}

timed_body time_sweep(std::size_t cells, void (*serial)(grids&), void (*sweep)(grids&)) {
  return [=](benchmark::State& state) {
    grids expected(cells);
    serial(expected);
    grids data(cells);
    while (state.KeepRunning()) sweep(data);
    check(data.out == expected.out, "the serial result");
  };
}

void add_sweeps(const char* row, std::size_t cells, void (*serial)(grids&), void (*ours)(grids&),
                void (*by_tbb)(grids&), void (*by_openmp)(grids&)) {
  add_timings(row, {{"serial", time_sweep(cells, serial, serial)},
                    {"tine", time_sweep(cells, serial, ours)},
                    {"tbb", in_tbb_arena(time_sweep(cells, serial, by_tbb))},
                    {"openmp", time_sweep(cells, serial, by_openmp)}});
}

// A transposition, in tiles of a given size.

constexpr std::size_t matrix_side = 2000;
constexpr std::size_t tile_side = 64;

[[gnu::noinline]] void transpose(grids& data, axis rows, axis columns) {
  for (const std::size_t i : rows) {
    for (const std::size_t j : columns)
      data.out[i * matrix_side + j] = data.in[j * matrix_side + i];
  }
}

void transpose_tile_at(grids& data, std::size_t i, std::size_t j) {
  transpose(data, {i, std::min(i + tile_side, matrix_side)},
            {j, std::min(j + tile_side, matrix_side)});
}

void serial_transpose(grids& data) {
  for (std::size_t i = 0; i < matrix_side; i += tile_side) {
    for (std::size_t j = 0; j < matrix_side; j += tile_side) transpose_tile_at(data, i, j);
  }
}

void tine_transpose(grids& data) {
  const axis all(0, matrix_side);
  tine::parallel_for_tiles(
      all, all, [&](axis rows, axis columns) { transpose(data, rows, columns); },
      tine::tile_size(tile_side, tile_side));
}

void tbb_transpose(grids& data) {
  using range = tbb::blocked_range2d<std::size_t>;
  tbb::parallel_for(
      range(0, matrix_side, tile_side, 0, matrix_side, tile_side),
      [&](const range& tile) { transpose(data, axis_of(tile.rows()), axis_of(tile.cols())); },
      tbb::simple_partitioner());
}

void openmp_transpose(grids& data) {
#pragma omp parallel for collapse(2) schedule(static) num_threads(threads())
  for (std::size_t i = 0; i < matrix_side; i += tile_side) {
    for (std::size_t j = 0; j < matrix_side; j += tile_side) transpose_tile_at(data, i, j);
  }
}

// A seven-point stencil on a cube, in whatever tiles the runtime chooses.

constexpr std::size_t cube_side = 130;

[[gnu::noinline]] void smooth(grids& data, axis planes, axis rows, axis columns) {
  constexpr std::size_t plane = cube_side * cube_side;
  const float* const in = data.in.data();
  float* const out = data.out.data();
  for (const std::size_t i : planes) {
    for (const std::size_t j : rows) {
      const std::size_t row = i * plane + j * cube_side;
      for (std::size_t at = row + columns.first(); at < row + columns.last(); ++at) {
        out[at] = in[at] + in[at - 1] + in[at + 1] + in[at - cube_side] + in[at + cube_side] +
                  in[at - plane] + in[at + plane];
      }
    }
  }
}

axis interior() { return {1, cube_side - 1}; }

void serial_smooth(grids& data) { smooth(data, interior(), interior(), interior()); }

void tine_smooth(grids& data) {
  tine::parallel_for_tiles(interior(), interior(), interior(),
                           [&](axis i, axis j, axis k) { smooth(data, i, j, k); });
}

void tbb_smooth(grids& data) {
  using range = tbb::blocked_range3d<std::size_t>;
  constexpr std::size_t last = cube_side - 1;
  // The last grain keeps rows whole, as a user who had measured would choose.
  tbb::parallel_for(range(1, last, 1, 1, last, 1, 1, last, cube_side), [&](const range& tile) {
    smooth(data, axis_of(tile.pages()), axis_of(tile.rows()), axis_of(tile.cols()));
  });
}

void openmp_smooth(grids& data) {
#pragma omp parallel for schedule(static) num_threads(threads())
  for (std::size_t i = 1; i < cube_side - 1; ++i) smooth(data, {i, i + 1}, interior(), interior());
}

}  // namespace

void add_tile_rows() {
  add_sweeps("tiles_2d_transpose", matrix_side * matrix_side, serial_transpose, tine_transpose,
             tbb_transpose, openmp_transpose);
  add_sweeps("tiles_3d_stencil", cube_side * cube_side * cube_side, serial_smooth, tine_smooth,
             tbb_smooth, openmp_smooth);
}

}  // namespace bench
