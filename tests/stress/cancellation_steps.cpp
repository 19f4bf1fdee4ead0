// Steps that cancel their first operand, at whatever point it has reached.

#include <array>
#include <chrono>
#include <stop_token>

#include "stress/interpreter.hpp"
#include "stress/venue.hpp"
#include "support/tracked.hpp"

namespace tine::test {
namespace {

/// Runs the first operand, and then hangs unless a cancellation reaches it.
auto doomed(node& self) {
  return [&self, capture = tracked()] {
    run_and_discard(self.operand(0));
    this_task::sleep_for(std::chrono::hours::max());
  };
}

template <class Error, std::invocable Action>
void require_throw(node& self, Action action) {
  require(!thrown_message<Error>(action).empty(), self, "work that is cut short says so");
}

/// If the second operand throws, it is the group's destructor that cancels.
template <std::invocable Child>
value cancel_group_of(node& self, const Child& child) {
  task_group group;
  group.run(child);
  const value result = run(self.operand(1));
  group.cancel();
  require(group.wait() == group_status::cancelled, self, "a cancelled group says so");
  return result;
}

value cancel_busy_group(node& self) {
  return cancel_group_of(self, [&self] { run_and_discard(self.operand(0)); });
}

value cancel_waiting_group(node& self) { return cancel_group_of(self, doomed(self)); }

value cancel_future(node& self) {
  future<void> task = self.flip(0) ? async(doomed(self)) : make_ready_future().then(doomed(self));
  const at_exit cancel([&] {
    task.cancel();
    require_throw<cancelled>(self, [&] { shield([&] { task.get(); }); });
  });
  return run(self.operand(1));
}

value cancel_by_token(node& self) {
  std::stop_source stop;
  const auto victim = [&] {
    require_throw<cancelled>(self, [&] { with_stop_token(stop.get_token(), doomed(self)); });
  };
  const auto stopper = [&] {
    const at_exit request([&] { stop.request_stop(); });
    return run(self.operand(1));
  };
  return std::get<1>(join(victim, stopper));
}

value time_out(node& self) {
  const auto victim = [&] {
    require_throw<timed_out>(self, [&] { with_timeout(self.short_time(), doomed(self)); });
  };
  return std::get<1>(join(victim, [&] { return run(self.operand(1)); }));
}

value miss_deadline(node& self) {
  pool& host = venue::current->pools.at(self.choose(0, 2));
  future<void> task = host.submit({.deadline = self.short_time()}, doomed(self));
  const at_exit await(
      [&] { require_throw<timed_out>(self, [&] { shield([&] { task.get(); }); }); });
  return run(self.operand(1));
}

value in_good_time(node& self) {
  return with_timeout(std::chrono::hours(1), [&] { return run(self.operand(0)); });
}

value shielded(node& self) {
  return shield([&] { return run(self.operand(0)); });
}

}  // namespace

std::span<const step> cancellation_steps() {
  static constexpr auto steps = std::to_array<step>({
      {"cancel a busy group", cancel_busy_group, shape::second, precedence::any, false},
      {"cancel a waiting group", cancel_waiting_group, shape::second},
      {"cancel a future", cancel_future, shape::second},
      {"cancel by a token", cancel_by_token, shape::second},
      {"time out", time_out, shape::second},
      {"miss a deadline", miss_deadline, shape::second},
      {"in good time", in_good_time, shape::wrapper, precedence::real, false, true, 2},
      {"shield", shielded, shape::wrapper, precedence::real, false, true, 1},
  });
  return steps;
}

}  // namespace tine::test
