// Random nests of joins, groups, loops and exceptions, checked against a serial evaluation.
//
// Each run also checks, at every node, that its thread is not in the middle of unrelated work,
// and that nothing below the node is still running when it ends.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <random>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <tine/tine.hpp>

#include "support/pool_test.hpp"
#include "support/seed.hpp"
#include "support/tracked.hpp"

namespace tine::test {
namespace {

TINE_POOL_SUITE(RandomNests);

enum class kind : std::uint8_t {
  leaf,
  yielding_leaf,
  throwing_leaf,
  join,
  catching_join,
  loop,
  reduction,
  stack_group,
  heap_group,
  group_filled_by_a_loop,
  group_filled_by_its_children,
};

bool is_join(kind what) { return what == kind::join || what == kind::catching_join; }

struct node {
  int id = 0;
  kind what = kind::leaf;
  const node* parent = nullptr;
  std::vector<std::unique_ptr<node>> children;
  std::atomic<int> starts{0};
  std::atomic<bool> running{false};
};

class nest_maker {
 public:
  nest_maker(std::uint64_t seed, double failure_rate) : random_(seed), fails_(failure_rate) {}

  std::unique_ptr<node> make(int size, const node* parent = nullptr) {
    auto made = std::make_unique<node>();
    made->id = next_id_++;
    made->parent = parent;
    if (size == 1) {
      made->what = fails_(random_)       ? kind::throwing_leaf
                   : between(0, 15) == 0 ? kind::yielding_leaf
                                         : kind::leaf;
      return made;
    }
    made->what = static_cast<kind>(between(static_cast<int>(kind::join),
                                           static_cast<int>(kind::group_filled_by_its_children)));
    for (int left = is_join(made->what) ? 2 : between(2, std::min(size, 6)); left > 0; --left) {
      const int share = left == 1 ? size : between(1, size - left + 1);
      made->children.push_back(make(share, made.get()));
      size -= share;
    }
    return made;
  }

 private:
  int between(int low, int high) { return std::uniform_int_distribution(low, high)(random_); }

  std::mt19937_64 random_;
  std::bernoulli_distribution fails_;
  int next_id_ = 0;
};

std::string text_of(const node& leaf) { return std::to_string(leaf.id) + ' '; }
constexpr const char* caught_text = "caught ";

/// The text that a node gives or, if there are any, the errors of which it throws one.
struct outcome {
  std::string text;
  std::set<int> errors;
};

/// In a `cancellable` node, a failure elsewhere may cut short a join's left branch before it
/// throws.
outcome evaluate_serially(const node& current, bool cancellable = false) {
  if (current.what == kind::throwing_leaf) return {.text = {}, .errors = {current.id}};
  if (current.children.empty()) return {.text = text_of(current), .errors = {}};
  outcome all;
  for (const auto& child : current.children) {
    outcome part = evaluate_serially(*child, cancellable || !is_join(current.what));
    all.text += part.text;
    // A join throws its leftmost error; loops and groups throw whichever came first.
    if (!is_join(current.what) || cancellable || all.errors.empty()) all.errors.merge(part.errors);
  }
  if (current.what == kind::catching_join && !all.errors.empty())
    return {.text = caught_text, .errors = {}};
  return all;
}

/// Marks a node as running on this thread, and checks how it starts and ends.
class visit {
 public:
  explicit visit(node& visited) : visited_(&visited), outer_(std::exchange(innermost(), &visited)) {
    const node* ancestor = visited.parent;
    while (ancestor != nullptr && ancestor != outer_) ancestor = ancestor->parent;
    EXPECT_EQ(ancestor, outer_) << "node " << visited.id << " ran inside unrelated work";
    EXPECT_EQ(visited.starts.fetch_add(1, std::memory_order_relaxed), 0);
    visited.running = true;
  }

  visit(const visit&) = delete;
  visit(visit&&) = delete;
  visit& operator=(const visit&) = delete;
  visit& operator=(visit&&) = delete;

  ~visit() {
    for (const auto& child : visited_->children) EXPECT_FALSE(child->running);
    visited_->running = false;
    innermost() = outer_;
  }

 private:
  static const node*& innermost() {
    thread_local const node* current = nullptr;
    return current;
  }

  node* visited_;
  const node* outer_;
};

std::string evaluate(node& current);

std::string evaluate_by_join(node& current) {
  const auto [left, right] = tine::join([&] { return evaluate(*current.children[0]); },
                                        [&] { return evaluate(*current.children[1]); });
  return left + right;
}

/// Calls `step` for each index below `count`, by the loop or group that `what` names.
void for_each_index(kind what, std::size_t count, const std::function<void(std::size_t)>& step) {
  if (what == kind::loop) {
    tine::parallel_for(0, count, step);
    return;
  }
  task_group on_stack;
  const auto on_heap = what == kind::heap_group ? std::make_unique<task_group>() : nullptr;
  task_group& group = on_heap ? *on_heap : on_stack;
  const auto add = [&group, &step](std::size_t i) { group.run([&step, i] { step(i); }); };
  if (what == kind::group_filled_by_a_loop) {
    tine::parallel_for(0, count, add, tine::grain{1});
  } else if (what == kind::group_filled_by_its_children) {
    for (std::size_t i = 0; i < count; ++i) group.run([add, i] { add(i); });
  } else {
    for (std::size_t i = 0; i < count; ++i) add(i);
  }
  EXPECT_EQ(group.wait(), group_status::completed);
}

std::string evaluate(node& current) {
  const visit running(current);
  const auto child = [&](std::size_t i) { return evaluate(*current.children[i]); };
  switch (current.what) {
    case kind::yielding_leaf:
      std::this_thread::yield();
      [[fallthrough]];
    case kind::leaf:
      return text_of(current);
    case kind::throwing_leaf:
      throw test_error(current.id);
    case kind::join:
      return evaluate_by_join(current);
    case kind::catching_join:
      try {
        return evaluate_by_join(current);
      } catch (const test_error&) {
        return caught_text;
      }
    case kind::reduction:
      return tine::parallel_reduce(0, current.children.size(), std::string(), child, std::plus<>());
    default:
      std::vector<std::string> parts(current.children.size());
      for_each_index(current.what, parts.size(), [&](std::size_t i) { parts[i] = child(i); });
      return std::accumulate(parts.begin(), parts.end(), std::string());
  }
}

void check_nests(tine::pool& pool, std::uint64_t seed, double failure_rate) {
  nest_maker maker(seed, failure_rate);
  for (int round = 0; round < 40 && !testing::Test::HasFailure(); ++round) {
    const std::unique_ptr<node> root = maker.make(300);
    const outcome expected = evaluate_serially(*root);
    const auto program = [&] { return evaluate(*root); };
    std::string text;
    const int error =
        thrown_id([&] { text = round % 2 == 0 ? pool.run(program) : pool.submit(program).get(); });
    if (expected.errors.empty()) {
      EXPECT_EQ(text, expected.text) << "round " << round << " threw " << error;
    } else {
      EXPECT_TRUE(expected.errors.contains(error)) << "round " << round << " threw " << error;
    }
  }
}

TEST_P(RandomNests, give_the_serial_result) { check_nests(pool(), announce_seed(), 0.0); }

TEST_P(RandomNests, give_the_serial_result_or_error_when_some_leaves_throw) {
  check_nests(pool(), announce_seed(), 0.02);
}

TEST_P(RandomNests, keep_to_themselves_when_several_threads_share_the_pool) {
  const std::uint64_t seed = announce_seed();
  const std::jthread first([&] { check_nests(pool(), seed + 1, 0.0); });
  const std::jthread second([&] { check_nests(pool(), seed + 2, 0.01); });
  check_nests(pool(), seed, 0.0);
}

}  // namespace
}  // namespace tine::test
