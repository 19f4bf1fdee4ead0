#pragma once

#include <cmath>

/// Finds pi by the adaptive trapezoid rule, with a fork at every split.
namespace bench::integrate {

struct point {
  double x;
  double y;
};

/// A quarter circle of radius 2. It ends vertically, so the splits go deepest there.
inline point on_curve(double x) { return {x, std::sqrt(4 - x * x)}; }

inline double trapezoid(point from, point to) { return (to.x - from.x) * (from.y + to.y) / 2; }

template <class Adapter>
double area(point from, point to) {
  constexpr double tolerance = 4e-18;
  const point middle = on_curve((from.x + to.x) / 2);
  double left = trapezoid(from, middle);
  double right = trapezoid(middle, to);
  if (std::abs(left + right - trapezoid(from, to)) > tolerance) {
    Adapter::join([&] { left = area<Adapter>(from, middle); },
                  [&] { right = area<Adapter>(middle, to); });
  }
  return left + right;
}

}  // namespace bench::integrate
