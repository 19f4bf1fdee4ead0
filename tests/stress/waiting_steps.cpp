// Steps that sleep, lock, and talk through channels.

#include <array>
#include <cerrno>
#include <cstddef>
#include <exception>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <utility>

#include "stress/interpreter.hpp"
#include "stress/venue.hpp"
#include "support/tracked.hpp"

namespace tine::test {
namespace {

value doze(node& self) {
  errno = self.id;
  self.choose(0, 3) == 0 ? this_task::sleep_for(self.short_time()) : this_task::yield();
  require(errno == self.id, self, "a task's errno is its own");
  return self.seed;
}

value throw_and_doze(node& self) {
  const at_exit while_unwinding([&, outer = std::uncaught_exceptions()] {
    doze(self);
    require(std::uncaught_exceptions() == outer + 1, self, "a wait keeps the exception in flight");
  });
  throw test_error(self.id);
}

value ask_actor(node& self) {
  const auto handler = [&self](int& served) {
    served = self.id;
    this_task::yield();
    require(served == self.id, self, "an actor handles one message at a time");
    return self.seed;
  };
  return venue::current->clerk.ask(handler).get();
}

value run_as_holder(node& self, int& holder) {
  require(std::exchange(holder, self.id) == 0, self, "a lock has one holder");
  const at_exit leave([&] { holder = 0; });
  return run(self.operand(0));
}

value under_lock(node& self) {
  venue& shared = *venue::current;
  const std::size_t kind = self.choose(0, 4);
  if (kind == 0) {
    std::unique_lock held(shared.mutex, self.short_time());
    if (!held) held.lock();
    return run_as_holder(self, shared.mutex_holder);
  }
  if (kind == 1) {
    if (!shared.semaphore.try_acquire_for(self.short_time())) shared.semaphore.acquire();
    const at_exit release([&] { shared.semaphore.release(); });
    return run_as_holder(self, shared.permit_holder);
  }
  if (kind == 2) {
    const std::scoped_lock held(shared.shared_mutex);
    return run_as_holder(self, shared.writer);
  }
  const std::shared_lock held(shared.shared_mutex);
  const at_exit check([&] { require(shared.writer == 0, self, "a reader keeps writers out"); });
  return run(self.operand(0));
}

/// The iterations of a loop end in reverse order.
value by_turns(node& self) {
  operand_values values(self);
  mutex guard;
  condition_variable changed;
  std::size_t unfinished = values.size();
  const auto body = [&](std::size_t i) {
    values.compute(i);
    const auto is_due = [&] { return unfinished == i + 1; };
    std::unique_lock held(guard);
    if (!changed.wait_for(held, self.short_time(), is_due)) changed.wait(held, is_due);
    --unfinished;
    changed.notify_all();
  };
  parallel_for(0, values.size(), body, grain{1});
  return values.digest();
}

/// Each child copies its neighbour's value, once all have been computed.
value by_barrier(node& self) {
  operand_values values(self);
  operand_values copies(self);
  barrier computed(static_cast<std::ptrdiff_t>(values.size()));
  task_group group;
  for (std::size_t i = 0; i < values.size(); ++i) {
    group.run([&, i, next = (i + 1) % values.size()] {
      values.compute(i);
      computed.arrive_and_wait();
      copies[next] = values[next];
    });
  }
  group.wait();
  return copies.digest();
}

/// A term of an operand's value. If one is lost or doubled, the sum is wrong.
struct term {
  std::size_t operand;
  value amount;
  tracked counted{};
};

void send_in_terms(node& self, std::size_t index, channel<term>& line) {
  const value whole = run(self.operand(index));
  for (const value amount : {whole - 3, value{1}, value{2}}) {
    if (line.send_for(term{index, amount}, self.short_time()) == channel_status::ok) continue;
    require(line.send({index, amount}), self, "an open channel takes an item");
  }
}

std::optional<term> receive_term(node& self, channel<term>& line) {
  if (receive_result<term> early = line.receive_for(self.short_time())) return early.value;
  if (self.flip(1)) return line.receive();
  channel<term> silent(0);
  std::optional<term> received;
  const auto keep = [&](std::optional<term> item) { received = std::move(item); };
  select(on_receive(silent, keep), on_receive(line, keep));
  return received;
}

value by_channel(node& self) {
  channel<term> line(static_cast<std::ptrdiff_t>(self.choose(0, 3)));
  std::array sums{operand_values(self), operand_values(self)};
  const auto produce = [&] {
    const at_exit close([&] { line.close(); });
    parallel_for(0, self.operands.size(), [&](std::size_t i) { send_in_terms(self, i, line); });
  };
  const auto consumer = [&](operand_values& own) {
    return [&] {
      while (const auto item = receive_term(self, line)) own[item->operand] += item->amount;
    };
  };
  join(consumer(sums[0]), produce, consumer(sums[1]));
  for (std::size_t i = 0; i < sums[0].size(); ++i) sums[0][i] += sums[1][i];
  return sums[0].digest();
}

}  // namespace

std::span<const step> waiting_steps() {
  static constexpr auto steps = std::to_array<step>({
      {.name = "doze", .perform = doze, .meaning = shape::leaf, .weight = 16},
      {.name = "throw and doze", .perform = throw_and_doze, .meaning = shape::failure, .weight = 1},
      {"actor", ask_actor, shape::leaf},
      {.name = "lock", .perform = under_lock, .meaning = shape::wrapper, .nests = false},
      {"turns", by_turns, shape::many, precedence::real},
      {"barrier", by_barrier, shape::many, precedence::real},
      {"channel", by_channel, shape::many, precedence::real},
  });
  return steps;
}

}  // namespace tine::test
