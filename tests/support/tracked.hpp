// Objects and exceptions that count themselves, for leak checks that need no sanitizer.

#pragma once

#include <atomic>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

namespace tine::test {

/// Counts its live instances. Put one in a capture, a result or an exception.
class tracked {
 public:
  tracked() noexcept { add(1); }
  tracked(const tracked& /*other*/) noexcept { add(1); }
  tracked(tracked&& /*other*/) noexcept { add(1); }
  tracked& operator=(const tracked&) noexcept = default;
  tracked& operator=(tracked&&) noexcept = default;
  ~tracked() { add(-1); }

  [[nodiscard]] static long live() noexcept { return count().load(std::memory_order_relaxed); }

 private:
  // Relaxed, so that counting adds no ordering that would hide a race from ThreadSanitizer.
  static void add(long change) noexcept { count().fetch_add(change, std::memory_order_relaxed); }

  static std::atomic<long>& count() noexcept {
    static std::atomic<long> instances{0};
    return instances;
  }
};

/// A tracked exception, with a number that tells which thrower it came from.
class test_error : public std::runtime_error {
 public:
  explicit test_error(int id = 0) : std::runtime_error("thrown by a test"), id_(id) {}

  [[nodiscard]] int id() const noexcept { return id_; }

 private:
  int id_;
  tracked tracked_;
};

/// What `thrown_id` gives for a function that returns normally.
inline constexpr int nothing_thrown = -1;

/// Calls `function`, and returns the id of the `test_error` that it throws.
template <class Function>
[[nodiscard]] int thrown_id(Function function) {
  try {
    function();
  } catch (const test_error& error) {
    return error.id();
  }
  return nothing_thrown;
}

/// The id of the `test_error` in `failure`.
[[nodiscard]] inline int id_of(std::exception_ptr failure) {
  return thrown_id([&] { std::rethrow_exception(std::move(failure)); });
}

/// Calls `function`, and returns the message of the `Error` that it throws, or else nothing.
template <class Error, class Function>
[[nodiscard]] std::string thrown_message(Function&& function) {
  try {
    function();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

}  // namespace tine::test
