// Forks, futures and waits.

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <stop_token>
#include <tuple>
#include <utility>
#include <vector>

#include "faults/scenario.hpp"
#include "support/rendezvous.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

int count_by_joins(int depth) {
  if (depth == 0) return 0;
  const auto [below, one] = join([=] { return count_by_joins(depth - 1); }, [] { return 1; });
  return below + one;
}

void grow_a_deque(pool& host) {
  expect(host.run([] { return count_by_joins(600); }) == 600);
}

void steal_a_branch(pool& host) {
  if (host.size() == 1) return;
  const auto stolen = [] { return count_by_joins(20); };
  expect(std::get<1>(host.run([&] { return join_with_theft([] {}, stolen); })) == 20);
}

void fill_groups(pool& host) {
  std::atomic<int> ran = 0;
  const auto child = [&ran, capture = tracked()] { ++ran; };
  task_group from_outside(host);
  from_outside.run(child);
  from_outside.run([&] {
    task_group local;
    const auto on_heap = std::make_unique<task_group>();
    local.run([&] { local.run(child); });
    on_heap->run(child);
    on_heap->wait();
    local.wait();
  });
  expect(from_outside.wait() == group_status::completed && ran == 3);
}

void run_loops(pool& host) {
  using list = std::vector<int>;
  const auto row = [](int i) {
    return list{parallel_reduce(0, 100, 0, [=](int /*column*/) { return i; }, std::plus<>())};
  };
  const auto concatenate = [](list left, const list& right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
  };
  const list sums = host.run([&] { return parallel_reduce(0, 3, list(), row, concatenate); });
  expect(sums == list{0, 100, 200});
}

/// The task refers to the frame that awaits it, and so must have ended however `get` does.
void await_a_task(pool& host) {
  std::atomic<bool> is_running = false;
  const auto parent = [&] {
    future<int> child = async([&] {
      is_running = true;
      throws<std::exception>([] { this_task::sleep_for(2ms); });
      is_running = false;
      return 1;
    });
    survives([] { this_task::yield(); });
    survives([&] { expect(child.get() == 1); });
    expect(!is_running);
  };
  host.submit(parent).get();
}

future<int> add_one(future<int> input) { co_return co_await std::move(input) + 1; }

void chain_futures(pool& host) {
  const auto one = [capture = tracked()] { return 1; };
  const auto chain = [&] {
    future<int> next = async(one).then([=](int /*one*/) { return async(one); });
    future<int> last = std::move(next).recover([](const std::exception_ptr&) { return 1; });
    return when_all(add_one(std::move(last)), async(one)).get();
  };
  expect(host.run(chain) == std::tuple(2, 1));
}

void break_and_cancel_futures(pool& host) {
  host.run([] {
    future<void> broken = promise<void>().get_future();
    expect(throws<std::future_error>([&] { broken.get(); }));

    std::array<promise<int>, 2> unset;
    auto first = when_any(unset[0].get_future().then([capture = tracked()](int) {}),
                          add_one(unset[1].get_future()));
    first.cancel();
    expect(throws<cancelled>([&] { first.get(); }) || has_refused());
  });
}

void wait_for_timers(pool& host) {
  const auto task = [] {
    this_task::sleep_for(1ms);
    const auto endless = [] {
      const std::stop_token token = this_task::stop_token();
      this_task::sleep_for(1h);
    };
    expect(throws<timed_out>([&] { with_timeout(1ms, endless); }));
  };
  host.submit(task).get();
}

void pass_items(pool& host) {
  struct item {
    std::array<std::byte, 500> bulk{};  // so that the channel allocates for each
    tracked counted{};
  };
  channel<item> line(2);
  int sent = 0;
  int received = 0;
  const auto send = [&] {
    survives([&] {
      while (sent < 4 && line.send({})) ++sent;
    });
    line.close();
  };
  const auto receive = [&] {
    survives([&] {
      while (line.receive()) ++received;
    });
    line.close();
  };
  host.submit([&] { join(receive, send); }).get();
  expect(sent == received + line.size());
}

/// Locking cannot fail, though the holder waits for a task that is queued behind the contenders.
void contend_for_a_lock(pool& host) {
  mutex lock;
  latch released(1);
  std::atomic<int> entries = 0;
  const auto contend = [&] {
    const std::scoped_lock held(lock);
    ++entries;
  };
  const auto hold = [&] {
    task_group contenders;
    task_group releaser;
    const std::scoped_lock held(lock);
    contenders.run(contend);
    contenders.run(contend);
    releaser.run([&] { released.count_down(); });
    released.wait();
  };
  host.submit(hold).get();
  expect(entries == 2);
}

/// The caller has never waited before, and so has nothing yet to block on.
void lock_from_outside(pool& host) {
  static mutex lock;
  event locked;
  host.post([&] {
    const std::scoped_lock held(lock);
    locked.set();
    survives([] { this_task::sleep_for(1ms); });
  });
  locked.wait();
  {
    const std::scoped_lock held(lock);
  }
}

void call_blocking(pool& host) {
  const auto call = [] { return blocking([capture = tracked()] { return 1; }); };
  const auto [left, right] = host.submit([&] { return join(call, call); }).get();
  expect(left + right == 2);
}

void message_an_actor(pool& host) {
  actor<int> counter(0, {.host = &host, .mailbox_capacity = 1});
  int told = 0;
  for (int i = 0; i < 3; ++i) {
    if (survives([&] { counter.tell([capture = tracked()](int& count) { ++count; }); })) ++told;
  }
  expect(counter.ask([](int count) { return count; }).get() == told);
}

void bind_a_task_local(pool& host) {
  static const task_local<int> id;
  expect(id.with(7, [&] { return host.submit([] { return id.get(); }).get(); }) == 7);
}

}  // namespace

std::span<const scenario> work_scenarios() {
  static constexpr auto all = std::to_array<scenario>({
      {"grow a deque", grow_a_deque},
      {"steal a branch", steal_a_branch},
      {"fill groups", fill_groups},
      {"run loops", run_loops},
      {"await a task", await_a_task},
      {"chain futures", chain_futures},
      {"break and cancel futures", break_and_cancel_futures},
      {"wait for timers", wait_for_timers},
      {"pass items through a channel", pass_items},
      {"contend for a lock", contend_for_a_lock},
      {"lock from outside", lock_from_outside},
      {"call blocking", call_blocking},
      {"message an actor", message_an_actor},
      {"bind a task-local", bind_a_task_local},
  });
  return all;
}

}  // namespace tine::test
