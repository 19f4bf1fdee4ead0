// The command line of an example that takes one optional argument. It needs no library,
// whereas flags.hpp needs Boost.Program_options.
#pragma once

#include <charconv>
#include <concepts>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

namespace example {

/// Calls `run` and returns an exit status. An exception becomes a line on stderr.
template <std::invocable Run>
int exit_status_of(Run run) {
  try {
    run();
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}

struct program {
  std::string_view usage;
  std::string_view default_argument;
  void (*run)(std::string_view argument);
};

/// Runs `example` and returns its exit status.
inline int run_main(int argc, char** argv, const program& example) {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  const std::string_view argument = argc > 1 ? arguments[1] : example.default_argument;
  if (argument == "-h" || argument == "--help") {
    std::cout << example.usage;
    return EXIT_SUCCESS;
  }
  if (argc > 2) {
    std::cerr << "error: too many arguments\n" << example.usage;
    return EXIT_FAILURE;
  }
  return exit_status_of([&] { example.run(argument); });
}

/// Reads a whole number from 1 to `most`, or throws std::invalid_argument.
inline unsigned parse_count(std::string_view text, unsigned most) {
  unsigned count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (end != text.data() + text.size() || error != std::errc() || count < 1 || count > most) {
    throw std::invalid_argument("expected a number from 1 to " + std::to_string(most) +
                                ", but got '" + std::string(text) + "'");
  }
  return count;
}

}  // namespace example
