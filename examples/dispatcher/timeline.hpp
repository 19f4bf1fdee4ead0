#pragma once

#include <chrono>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>

#include "dispatcher/scenario.hpp"

namespace dispatcher {

/// One simulation's clock, and its log. Any task may use it.
class timeline {
 public:
  timeline(double time_scale, bool logged) : scale_(time_scale), logged_(logged) {}

  [[nodiscard]] millis now() const { return (std::chrono::steady_clock::now() - start_) / scale_; }
  [[nodiscard]] millis in_real_time(millis simulated) const { return simulated * scale_; }

  void log(const request& subject, const std::string& news) const {
    if (!logged_) return;
    std::ostringstream line;
    line << std::setw(6) << whole(now()) << " ms  request " << std::left << std::setw(6)
         << subject.name() << ' ' << news << '\n';
    std::cout << line.str() << std::flush;  // in one piece, since others write too
  }

  [[nodiscard]] static std::string whole(millis time) {
    return std::to_string(std::chrono::round<std::chrono::milliseconds>(time).count());
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double scale_;
  bool logged_;
};

}  // namespace dispatcher
