#include "tine/service/posted_task.hpp"

#include <cstdio>
#include <exception>

#include "service/pool_core.hpp"

namespace tine::detail {
namespace {

void print_current_exception(const char* source) noexcept {
  try {
    throw;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "tine: %s threw: %s\n", source, failure.what());
  } catch (...) {
    std::fprintf(stderr, "tine: %s threw something that is not a std::exception\n", source);
  }
}

}  // namespace

void report_failure() noexcept {
  try {
    if (const auto& handler = pool_core::current().on_error) {
      handler(std::current_exception());
    } else {
      print_current_exception("a task");
    }
  } catch (...) {
    print_current_exception("on_error");
  }
}

}  // namespace tine::detail
