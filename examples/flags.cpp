#include "flags.hpp"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/positional_options.hpp>
#include <boost/program_options/variables_map.hpp>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <stdexcept>

#include "command_line.hpp"

namespace example {
namespace {

namespace po = boost::program_options;

std::string show(double number) {
  std::ostringstream text;
  text << std::setprecision(10) << number;
  return text.str();
}

po::value_semantic* value_of(const flag& /*one*/, bool* target) { return po::bool_switch(target); }

po::value_semantic* value_of(const flag& /*one*/, std::string* target) {
  return po::value(target)->default_value(*target);
}

template <class Number>
po::value_semantic* value_of(const flag& one, Number* target) {
  const auto check = [&one](Number given) {
    if (given >= one.least && given <= one.most) return;
    throw std::invalid_argument(std::string("--") + one.name + " must be from " + show(one.least) +
                                " to " + show(one.most) + ", but is " + show(given));
  };
  return po::value(target)->default_value(*target, show(*target))->notifier(check);
}

}  // namespace

int run_with_flags(int argc, char** argv, std::string_view usage, std::initializer_list<flag> flags,
                   const std::function<void()>& run) {
  return exit_status_of([&] {
    po::options_description known("Flags", 100);
    known.add_options()("help,h", "show this text");
    for (const flag& one : flags) {
      const auto describe = [&](auto* target) { return value_of(one, target); };
      known.add_options()(one.name, std::visit(describe, one.value), one.help);
    }

    const po::positional_options_description none;
    po::variables_map given;
    po::store(po::command_line_parser(argc, argv).options(known).positional(none).run(), given);
    if (given.contains("help")) {
      std::cout << usage << '\n' << known;
    } else {
      po::notify(given);
      run();
    }
  });
}

}  // namespace example
