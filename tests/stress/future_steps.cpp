// Steps that pass their operands' results through futures.

#include <array>
#include <cstddef>
#include <exception>
#include <utility>
#include <vector>

#include "stress/interpreter.hpp"
#include "stress/venue.hpp"
#include "support/tracked.hpp"

namespace tine::test {
namespace {

using futures = std::vector<future<value>>;

auto task_for(node& operand) {
  return [&operand, capture = tracked()] { return run(operand); };
}

/// Starts each operand with `start`, and gets the results one by one.
value get_each(node& self, future<value> (*start)(node&)) {
  operand_values values(self);
  futures started;
  const at_exit end_the_rest([&] {
    for (future<value>& one : started) {
      if (one.valid()) one.cancel();
      if (one.valid()) one.wait();
    }
  });
  for (const auto& operand : self.operands) started.push_back(start(*operand));
  for (std::size_t turn = 0; turn < values.size(); ++turn) {
    const std::size_t i = self.flip(0) ? turn : values.size() - 1 - turn;
    if (self.flip(1)) static_cast<void>(started[i].wait_for(self.short_time()));
    values[i] = started[i].get();
  }
  return values.digest();
}

value by_async(node& self) {
  return get_each(self, [](node& operand) { return async(task_for(operand)); });
}

value by_submit(node& self) {
  return get_each(self, [](node& operand) {
    pool& host = venue::current->pools.at(operand.choose(50, 2));
    if (operand.choose(51, 8) != 0) return host.submit(task_for(operand));
    return host.submit({.priority = static_cast<int>(operand.choose(52, 3)) - 1},
                       task_for(operand));
  });
}

value by_when_all(node& self) {
  futures started;
  for (const auto& operand : self.operands) started.push_back(async(task_for(*operand)));
  return digest(when_all(started).get());
}

value by_chain(node& self) {
  operand_values values(self);
  future<void> chain = make_ready_future();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto stage = [&values, i, capture = tracked()] { values.compute(i); };
    chain = self.operand(i).flip(50) ? std::move(chain).then(stage)
                                     : std::move(chain).then([stage] { return async(stage); });
  }
  chain.get();
  return values.digest();
}

value by_recover(node& self) {
  const auto handler = [&self](std::exception_ptr failure) {
    static_cast<void>(thrown_id([&] { std::rethrow_exception(std::move(failure)); }));
    return run(self.operand(1));
  };
  try {
    return async(task_for(self.operand(0))).recover(handler).get();
  } catch (const test_error&) {
    if (self.operand(1).error) throw;
  }
  throw cancelled();  // only that can have kept the handler from running
}

future<value> await_in_turn(node* self) {
  operand_values values(*self);
  for (std::size_t i = 0; i < values.size(); ++i) {
    future<value> next = async(task_for(self->operand(i)));
    values[i] = co_await std::move(next);
  }
  co_return values.digest();
}

value by_coroutine(node& self) { return await_in_turn(&self).get(); }

/// One branch of a join waits for its sibling.
value by_promise(node& self) {
  promise<value> sent;
  future<value> received = sent.get_future();
  value result = 0;
  const auto send = [&] {
    value computed = 0;
    const at_exit even_on_failure([&] { sent.set_value(computed); });
    computed = run(self.operand(0));
  };
  const auto receive = [&] { result = received.get(); };
  self.flip(0) ? join(send, receive) : join(receive, send);
  return result;
}

}  // namespace

std::span<const step> future_steps() {
  static constexpr auto steps = std::to_array<step>({
      {"async", by_async, shape::many},
      {"submit", by_submit, shape::many},
      {"when_all", by_when_all, shape::many, precedence::real},
      {"chain", by_chain, shape::many, precedence::real},
      {"recover", by_recover, shape::fallback},
      {"coroutine", by_coroutine, shape::many, precedence::real},
      {"promise", by_promise, shape::wrapper, precedence::real},
  });
  return steps;
}

}  // namespace tine::test
