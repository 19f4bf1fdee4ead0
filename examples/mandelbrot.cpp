// The Mandelbrot set by tine::parallel_for. Rows differ greatly in cost; stealing evens them out.

#include <tine/tine.hpp>

#include <array>
#include <cerrno>
#include <cmath>
#include <complex>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "command_line.hpp"

namespace {

constexpr unsigned width = 1201;
constexpr unsigned height = 901;
constexpr unsigned most_steps = 200;

using rgb = std::array<std::uint8_t, 3>;

std::complex<double> point_at(unsigned x, unsigned y) {
  constexpr double pixel_size = 1.0 / 360;
  return {(x - (width - 1) / 2.0) * pixel_size - 0.65, (y - (height - 1) / 2.0) * pixel_size};
}

/// Black inside the set; outside, from blue to gold the longer the orbit of `c` takes to escape.
rgb colour_of(std::complex<double> c) {
  std::complex<double> z;
  for (unsigned step = 1; step <= most_steps; ++step) {
    z = z * z + c;
    if (std::norm(z) > 4) {
      const double heat = std::sqrt(static_cast<double>(step) / most_steps);
      const auto level = [](double share) { return static_cast<std::uint8_t>(255 * share); };
      return {level(heat), level(heat * 0.85), level((1 - heat) * 0.6)};
    }
  }
  return {};
}

void write_ppm(const std::string& path, const std::vector<rgb>& pixels) {
  std::ofstream file(path, std::ios::binary);
  file << "P6\n" << width << ' ' << height << "\n255\n";
  file.write(reinterpret_cast<const char*>(pixels.data()),
             static_cast<std::streamsize>(pixels.size() * sizeof(rgb)));
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write '" + path + "'");
}

void run(std::string_view path) {
  std::vector<rgb> pixels(std::size_t{width} * height);
  tine::parallel_for(0U, height, [&](unsigned y) {
    for (unsigned x = 0; x < width; ++x) pixels[y * width + x] = colour_of(point_at(x, y));
  });
  write_ppm(std::string(path), pixels);
  std::cout << "wrote " << path << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_main(argc, argv,
                           {.usage = "Usage: mandelbrot [FILE]\n"
                                     "Writes a picture of the Mandelbrot set, in PPM format.\n",
                            .default_argument = "mandelbrot.ppm",
                            .run = run});
}
