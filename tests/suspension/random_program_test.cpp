// Random nests of everything that forks, waits, throws or cancels, against a serial evaluation.
// TINE_STRESS_SECONDS sets how long each pool size is tried for.

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <memory>
#include <optional>
#include <random>
#include <string>

#include <tine/tine.hpp>

#include "support/pool_test.hpp"
#include "support/seed.hpp"
#include "support/tracked.hpp"

namespace tine::test {
namespace {

using value = std::uint64_t;

/// A hash of an ordered pair, finished as in SplitMix64.
value mix(value a, value b) {
  value x = a * 0x9e3779b97f4a7c15 + b + 1;
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111eb;
  return x ^ (x >> 31U);
}

enum class step {
  // Leaves, which give their seed or throw.
  compute,
  yield,
  sleep,
  fail,
  // These mix the values of both operands, and fail if either does.
  join,
  local_group,
  heap_group,
  loop,
  async,
  promise,
  other_pool,
  // The left operand's value, or if that fails the right one's.
  recover,
  // The right operand's value. The left one runs beside it, and is cancelled.
  cancel_group,
  cancel_future,
};

/// A binary tree of steps, all derived from one seed.
struct program {
  value seed;
  int depth;

  /// A number below `count`, which is independent for each `question`.
  [[nodiscard]] value choose(value question, value count) const {
    return mix(seed, question) % count;
  }

  [[nodiscard]] program operand(std::size_t side) const {
    return {.seed = mix(seed, side), .depth = depth - 1};
  }

  [[nodiscard]] step first_step() const {
    constexpr auto first = static_cast<value>(step::join);
    constexpr auto last = static_cast<value>(step::cancel_future);
    if (depth > 0 && choose(2, 8) != 0) {
      return static_cast<step>(first + choose(3, last - first + 1));
    }
    if (choose(4, 24) == 0) return step::fail;
    if (choose(5, 16) == 0) return step::sleep;
    return choose(6, 3) == 0 ? step::yield : step::compute;
  }
};

/// What `code` must give, or nothing if it must throw a `test_error`.
std::optional<value> expected_result(program code) {
  const step first = code.first_step();
  if (first == step::fail) return std::nullopt;
  if (first < step::join) return code.seed;
  const std::optional<value> right = expected_result(code.operand(1));
  if (first > step::recover) return right;
  const std::optional<value> left = expected_result(code.operand(0));
  if (first == step::recover) return left ? left : right;
  return left && right ? std::optional(mix(*left, *right)) : std::nullopt;
}

/// Runs programs in parallel, and checks on the way that each step keeps its thread and its state.
class interpreter {
 public:
  explicit interpreter(std::array<pool*, 2> pools) : pools_(pools) {}

  std::optional<value> result_of(program code) {
    std::optional<value> result;
    static_cast<void>(thrown_id([&] { result = run(code); }));
    EXPECT_EQ(open_steps_.load(std::memory_order_relaxed), 0) << "a step outlived the program";
    return result;
  }

 private:
  /// Counts a step as open. The count is relaxed, to hide no race from ThreadSanitizer.
  class open_step {
   public:
    explicit open_step(std::atomic<int>& count) : count_(count) {
      count_.fetch_add(1, std::memory_order_relaxed);
    }
    open_step(const open_step&) = delete;
    open_step& operator=(const open_step&) = delete;
    ~open_step() {
      EXPECT_EQ(gettid(), thread_);
      count_.fetch_sub(1, std::memory_order_relaxed);
    }

   private:
    std::atomic<int>& count_;
    pid_t thread_ = gettid();
  };

  /// Throws, and yields while the stack unwinds.
  [[noreturn]] static void fail(program code) {
    const auto yield = [outer = std::uncaught_exceptions()](const program* /*unused*/) {
      this_task::yield();
      EXPECT_EQ(std::uncaught_exceptions(), outer + 1);
    };
    const std::unique_ptr<const program, decltype(yield)> guard(&code, yield);
    throw test_error();
  }

  static value pause(program code) {
    const int own = static_cast<int>(code.choose(7, 1'000'000));
    errno = own;
    if (code.first_step() == step::yield) {
      this_task::yield();
    } else {
      this_task::sleep_for(std::chrono::microseconds(code.choose(8, 100)));
    }
    EXPECT_EQ(errno, own);
    return code.seed;
  }

  value run(program code) {
    const open_step counted(open_steps_);
    switch (code.first_step()) {
      case step::compute:
        return code.seed;
      case step::yield:
      case step::sleep:
        return pause(code);
      case step::fail:
        fail(code);
      case step::join:
        return by_join(code);
      case step::local_group: {
        task_group group;
        return by_group(code, group);
      }
      case step::heap_group:
        return by_group(code, *std::make_unique<task_group>());
      case step::loop:
        return by_loop(code);
      case step::async:
        return by_async(code);
      case step::promise:
        return by_promise(code);
      case step::other_pool:
        return pools_.at(code.choose(7, 2))->run([&] { return by_join(code); });
      case step::recover:
        return recover(code);
      case step::cancel_group:
        return cancel_group(code);
      case step::cancel_future:
        return cancel_future(code);
    }
    std::abort();
  }

  value by_join(program code) {
    const auto [left, right] =
        join([&] { return run(code.operand(0)); }, [&] { return run(code.operand(1)); });
    return mix(left, right);
  }

  value by_group(program code, task_group& group) {
    std::array<value, 2> results{};
    const auto add = [&](std::size_t side) {
      group.run([&, side] { results.at(side) = run(code.operand(side)); });
    };
    const value adder = code.choose(7, 3);  // the owner, a child, or the branches of a join
    if (adder == 2) {
      join([&] { add(0); }, [&] { add(1); });
    } else {
      add(0);
      adder == 0 ? add(1) : group.run([&] { add(1); });
    }
    EXPECT_EQ(group.wait(), group_status::completed);
    return mix(results[0], results[1]);
  }

  value by_loop(program code) {
    std::array<value, 2> results{};
    const value spacing = 1 + code.choose(7, 20);
    const auto body = [&](value i) {
      if (i % spacing == 0) results.at(i / spacing) = run(code.operand(i / spacing));
    };
    parallel_for(value{0}, 2 * spacing, body, code.choose(8, 2) == 0 ? grain{1} : grain{});
    return mix(results[0], results[1]);
  }

  /// Runs `code`, and sees to it that `task` has ended if that throws.
  value run_beside(program code, future<value>& task) {
    try {
      return run(code);
    } catch (...) {
      task.cancel();
      task.wait();
      throw;
    }
  }

  value by_async(program code) {
    future<value> left = async([this, code] { return run(code.operand(0)); });
    const value right = run_beside(code.operand(1), left);
    return mix(left.get(), right);
  }

  value by_promise(program code) {
    promise<value> sent;
    future<value> left = sent.get_future();
    value result = 0;
    const auto send = [&] {
      try {
        sent.set_value(run(code.operand(0)));
      } catch (...) {
        sent.set_exception(std::make_exception_ptr(cancelled()));  // which a real error outranks
        throw;
      }
    };
    const auto receive = [&] {
      const value right = run(code.operand(1));
      result = mix(left.get(), right);
    };
    code.choose(7, 2) == 0 ? join(send, receive) : join(receive, send);
    return result;
  }

  value recover(program code) {
    try {
      return run(code.operand(0));
    } catch (const test_error&) {
      const std::exception_ptr handled = std::current_exception();
      const value result = run(code.operand(1));
      EXPECT_EQ(std::current_exception(), handled);
      return result;
    }
  }

  value run_until_cancelled(program code) {
    static_cast<void>(thrown_id([&] { run(code); }));
    this_task::sleep_for(std::chrono::hours::max());
    ADD_FAILURE() << "an endless sleep ended";
    return 0;
  }

  value cancel_group(program code) {
    task_group group;
    group.run([this, code] { run_until_cancelled(code.operand(0)); });
    const value result = run(code.operand(1));
    group.cancel();
    EXPECT_EQ(group.wait(), group_status::cancelled);
    return result;
  }

  value cancel_future(program code) {
    future<value> task = async([this, code] { return run_until_cancelled(code.operand(0)); });
    const value result = run_beside(code.operand(1), task);
    task.cancel();
    EXPECT_THROW(task.get(), cancelled);
    return result;
  }

  std::array<pool*, 2> pools_;
  std::atomic<int> open_steps_ = 0;
};

std::chrono::duration<double> stress_duration() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no test changes the environment.
  const char* const seconds = std::getenv("TINE_STRESS_SECONDS");
  return std::chrono::duration<double>(seconds != nullptr ? std::stod(seconds) : 0.4);
}

TINE_POOL_SUITE(random_program);

TEST_P(random_program, gives_the_result_of_its_serial_evaluation) {
  std::mt19937_64 random(announce_seed());
  tine::pool other(2);
  const auto check = [&](program code) {
    EXPECT_EQ(interpreter({&pool(), &other}).result_of(code), expected_result(code))
        << "seed " << code.seed << ", depth " << code.depth;
  };
  const auto draw = [&] {
    return program{.seed = random(), .depth = static_cast<int>(1 + random() % 8)};
  };

  const auto end = std::chrono::steady_clock::now() + stress_duration();
  do {
    future<void> inside = pool().submit(check, draw());
    pool().run([&] { check(draw()); });
    inside.get();
    alarm(60);  // the time limit is for each round, so that a long run can outlast it
  } while (!HasFailure() && std::chrono::steady_clock::now() < end);
}

}  // namespace
}  // namespace tine::test
