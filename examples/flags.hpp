// The command line of an example that takes flags.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>

namespace example {

struct flag {
  const char* name;
  std::variant<int*, double*, std::string*, bool*> value;  ///< What it holds now is the default.
  const char* help;

  // The range of a number.
  double least = 0;
  double most = 0;
};

/// Sets `flags` from the command line, calls `run` and returns the exit status. A bad flag or an
/// exception becomes a line on stderr.
int run_with_flags(int argc, char** argv, std::string_view usage, std::initializer_list<flag> flags,
                   const std::function<void()>& run);

}  // namespace example
