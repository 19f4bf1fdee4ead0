// A thread that waits in a join or a group helps with its own descendants, and with nothing else.
//
// To tempt a joiner, these tests keep its stolen branch running until the joiner has parked: by
// then it has looked at everything that it would ever take.

#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <tuple>

#include <tine/tine.hpp>

#include "support/pool_test.hpp"
#include "support/rendezvous.hpp"
#include "support/threads.hpp"

namespace tine::test {
namespace {

TINE_POOL_SUITE(Helping);
TINE_PARALLEL_POOL_SUITE(HelpingAThief);

/// Notices work that runs on the thread which made it, before that thread calls `close`.
class forbidden_thread {
 public:
  [[nodiscard]] pid_t id() const { return id_; }
  void close() { closed_.set(); }

  /// Stands for a short unrelated task.
  void check() const { EXPECT_FALSE(is_trespassing()) << "a wait ran unrelated work"; }

  /// Stands for a long unrelated task: it outlasts the wait under test.
  void check_and_linger() const {
    check();
    if (!is_trespassing()) closed_.wait();
  }

 private:
  [[nodiscard]] bool is_trespassing() const { return gettid() == id_ && !closed_.is_set(); }

  pid_t id_ = gettid();
  event closed_;
};

/// Joins a stolen branch that ends only after `tempt` has returned and the joiner has parked.
void join_while_tempted(forbidden_thread& joiner, const std::function<void()>& tempt) {
  event tempted;
  join_with_theft(
      [&] {
        tempt();
        tempted.set();
      },
      [&] {
        tempted.wait();
        wait_until_asleep(joiner.id());
      });
  joiner.close();
}

/// A loop whose iterations yield, so that some are stolen even on a machine with few cores.
int count_in_parallel(int iterations) {
  std::atomic<int> count{0};
  const auto body = [&](int) {
    std::this_thread::yield();
    ++count;
  };
  tine::parallel_for(0, iterations, body, tine::grain{1});
  return count;
}

void await_the_older_group_first(tine::task_group& older, tine::task_group& younger) {
  forbidden_thread waiter;
  std::atomic<int> older_children{0};
  std::atomic<int> younger_children{0};
  for (int i = 0; i < 50; ++i) {
    older.run([&] { ++older_children; });
    younger.run([&] {
      waiter.check();
      ++younger_children;
    });
  }
  EXPECT_EQ(older.wait(), group_status::completed);
  waiter.close();
  EXPECT_EQ(older_children, 50);
  EXPECT_EQ(younger.wait(), group_status::completed);
  EXPECT_EQ(younger_children, 50);
}

TEST_P(Helping, lets_a_mutex_be_held_across_a_loop) {
  as_caller_and_as_worker([] {
    std::mutex mutex;
    int total = 0;
    const auto outer = [&](int) {
      const std::scoped_lock lock(mutex);
      total += count_in_parallel(8);
    };
    tine::parallel_for(0, 40, outer, tine::grain{1});
    EXPECT_EQ(total, 40 * 8);
  });
}

TEST_P(Helping, lets_call_once_run_a_loop) {
  as_caller_and_as_worker([] {
    std::once_flag once;
    int value = 0;
    const auto outer = [&](int) {
      std::call_once(once, [&] { value = count_in_parallel(64); });
      EXPECT_EQ(value, 64);
    };
    tine::parallel_for(0, 64, outer, tine::grain{1});
  });
}

TEST_P(Helping, lets_a_static_initialiser_run_a_loop) {
  const auto outer = [](int) {
    static const int value = count_in_parallel(64);
    EXPECT_EQ(value, 64);
  };
  pool().run([&] { tine::parallel_for(0, 64, outer, tine::grain{1}); });
}

TEST_P(Helping, leaves_alone_a_long_task_that_a_branch_posts) {
  std::shared_ptr<forbidden_thread> joiner;
  on_worker([&] {
    joiner = std::make_shared<forbidden_thread>();
    const auto post = [&] { pool().post([joiner] { joiner->check_and_linger(); }); };
    tine::join(post, post);
    joiner->close();
  });
  pool().wait_idle();
}

TEST_P(Helping, leaves_alone_the_children_of_a_younger_group) {
  as_caller_and_as_worker([] {
    tine::task_group older;
    tine::task_group younger;
    await_the_older_group_first(older, younger);
  });
}

TEST_P(Helping, leaves_alone_the_children_of_another_group_on_the_heap) {
  as_caller_and_as_worker([] {
    await_the_older_group_first(*std::make_unique<task_group>(), *std::make_unique<task_group>());
  });
}

TEST_P(Helping, leaves_alone_a_child_that_a_branch_adds_to_an_outer_group) {
  as_caller_and_as_worker([] {
    forbidden_thread joiner;
    tine::task_group outer;
    const auto add = [&] { outer.run([&] { joiner.check_and_linger(); }); };
    tine::join(add, add);
    joiner.close();
    EXPECT_EQ(outer.wait(), group_status::completed);
  });
}

TEST_P(Helping, leaves_alone_the_sibling_of_a_branch_that_waits_for_a_group) {
  as_caller_and_as_worker([] {
    forbidden_thread waiter;
    std::atomic<int> children{0};
    tine::task_group group;
    for (int i = 0; i < 20; ++i) group.run([&] { ++children; });
    const auto wait = [&] {
      EXPECT_EQ(group.wait(), group_status::completed);
      waiter.close();
      EXPECT_EQ(children, 20);
    };
    tine::join(wait, [&] { waiter.check(); });
  });
}

TEST_P(HelpingAThief, leaves_alone_long_tasks_in_the_queue) {
  as_caller_and_as_worker([&] {
    const auto joiner = std::make_shared<forbidden_thread>();
    join_while_tempted(*joiner, [&] {
      for (int i = 0; i < 2 * workers(); ++i) pool().post([joiner] { joiner->check_and_linger(); });
    });
  });
}

TEST_P(HelpingAThief, leaves_alone_the_forks_of_another_caller) {
  const busy_workers others(pool(), workers() - 2);
  as_caller_and_as_worker([&] {
    forbidden_thread joiner;
    event forked;
    event joined;
    const auto hold_the_fork_open = [&] {
      forked.set();
      joined.wait();
    };
    std::jthread stranger;
    join_while_tempted(joiner, [&] {
      stranger = std::jthread(
          [&] { pool().run([&] { tine::join(hold_the_fork_open, [&] { joiner.check(); }); }); });
      forked.wait();
    });
    joined.set();
  });
}

TEST_P(HelpingAThief, leaves_alone_what_the_thief_adds_to_an_outer_group) {
  const busy_workers others(pool(), workers() - 2);
  as_caller_and_as_worker([] {
    forbidden_thread joiner;
    tine::task_group outer;
    event added;
    join_with_theft([&] { added.wait(); },
                    [&] {
                      outer.run([&] { joiner.check(); });
                      added.set();
                      wait_until_asleep(joiner.id());
                    });
    joiner.close();
    EXPECT_EQ(outer.wait(), group_status::completed);
  });
}

TEST_P(HelpingAThief, wakes_a_parked_joiner_for_a_new_descendant) {
  const busy_workers others(pool(), workers() - 2);
  on_worker([] {
    const pid_t joiner = gettid();
    event joining;
    join_with_theft([&] { joining.set(); },
                    [&] {
                      joining.wait();
                      wait_until_asleep(joiner);
                      EXPECT_EQ(std::get<1>(join_with_theft([] {}, gettid)), joiner);
                    });
  });
}

TEST_P(HelpingAThief, wakes_the_waiter_of_a_group_for_the_fork_of_a_stolen_child) {
  const busy_workers others(pool(), workers() - 2);
  const auto help_a_child_of = [](tine::task_group& group) {
    const pid_t waiter = gettid();
    event stolen;
    event waiting;
    group.run([&] {
      stolen.set();
      waiting.wait();
      wait_until_asleep(waiter);
      EXPECT_EQ(std::get<1>(join_with_theft([] {}, gettid)), waiter);
    });
    stolen.wait();
    waiting.set();
    EXPECT_EQ(group.wait(), group_status::completed);
  };
  on_worker([&] {
    tine::task_group on_stack;
    help_a_child_of(on_stack);
    help_a_child_of(*std::make_unique<task_group>());
  });
}

TEST(HelpingAChainOfThieves, reaches_the_forks_of_the_thiefs_thief) {
  tine::pool pool(3);
  pool.post([] {
    const pid_t joiner = gettid();
    event second_theft;
    event helped;
    const auto second_thief = [&] {
      second_theft.set();
      EXPECT_EQ(std::get<1>(join_with_theft([] {}, gettid)), joiner);
      helped.set();
    };
    const auto first_thief = [&] { tine::join([&] { helped.wait(); }, second_thief); };
    tine::join([&] { second_theft.wait(); }, first_thief);
  });
}

}  // namespace
}  // namespace tine::test
