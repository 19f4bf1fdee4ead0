// Every submission ends exactly once, and the counters agree, whatever races with whatever.

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <random>

#include "pool_features/helpers.hpp"
#include "support/seed.hpp"

namespace tine::test {
namespace {

class dice {
 public:
  explicit dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t seed() { return engine_(); }
  int below(int bound) { return static_cast<int>(engine_() % static_cast<unsigned>(bound)); }
  bool one_in(int odds) { return below(odds) == 0; }
  std::chrono::microseconds moment() { return below(300) * 1us; }

 private:
  std::mt19937_64 engine_;
};

/// What became of one submission. Only the pool's own ordering guards the fields.
struct record {
  future<void> result;  // not valid if it was refused
  bool has_options = false;
  bool is_periodic = false;
  int attempts = 1;
  int runs = 0;
  int drops = 0;
  task_outcome dropped_as{};
  bool has_released_captures = false;
};

pool_options random_pool_options(dice& roll) {
  pool_options options{.workers = 1 + roll.below(4), .on_error = [](const std::exception_ptr&) {}};
  if (roll.one_in(4)) return options;
  options.queue_capacity = static_cast<std::size_t>(roll.below(8));
  options.on_full = static_cast<overflow_policy>(roll.below(4));
  if (roll.one_in(2)) options.block_timeout = roll.moment();
  options.max_in_flight = static_cast<std::size_t>(roll.below(4));
  if (roll.one_in(4)) options.rate = {.per_second = 1e5, .burst = 4, .max_delay = roll.moment()};
  if (roll.one_in(3)) options.ageing = 50us;
  if (roll.one_in(3)) options.watchdog = 200us;
  options.metrics = roll.one_in(2);
  options.on_event = [](const tine::event& said) {
    EXPECT_NE(said.kind, event_kind::callback_failed) << to_string(said);
  };
  return options;
}

task_options random_task_options(dice& roll, record& one) {
  one.has_options = true;
  one.attempts = 1 + roll.below(3);
  task_options options{.priority = roll.below(3) - 1, .retry = {.attempts = one.attempts}};
  if (roll.one_in(3)) options.deadline = roll.moment();
  if (roll.one_in(4)) options.not_before = roll.moment();
  options.on_dropped = [&one](task_outcome why) {
    ++one.drops;
    one.dropped_as = why;
  };
  return options;
}

/// One pool's life, with threads that submit to it, cancel, resize it and shut it down.
class trial {
 public:
  explicit trial(dice& roll) : pool_(random_pool_options(roll)), uses_options_(!roll.one_in(4)) {
    std::vector<std::jthread> threads;
    threads.reserve(5);
    for (int i = 0; i < 3; ++i) threads.emplace_back(&trial::be_a_client, this, roll.seed());
    for (int i = 0; i < 2; ++i) threads.emplace_back(&trial::be_an_operator, this, roll.seed());
  }

  /// Adds this trial's outcomes to `total`.
  void check(std::array<std::uint64_t, 6>& total) {
    pool_.shutdown();
    std::array<std::uint64_t, 6> seen{};
    for (record& one : records_) ++seen.at(static_cast<std::size_t>(checked_outcome(one)));
    const pool_stats counted = pool_.stats();
    EXPECT_EQ(seen, (std::array{counted.completed, counted.failed, counted.rejected,
                                counted.discarded, counted.cancelled, counted.timed_out}));
    EXPECT_EQ(counted.submitted, records_.size());
    EXPECT_EQ(counted.queued + counted.active + counted.suspended, 0U);
    for (std::size_t i = 0; i < seen.size(); ++i) total.at(i) += seen.at(i);
  }

 private:
  static constexpr int per_client = 40;

  static task_outcome checked_outcome(record& one) {
    EXPECT_TRUE(one.has_released_captures);
    if (!one.result.valid()) {
      EXPECT_EQ(one.runs + one.drops, 0);
      return task_outcome::rejected;
    }
    EXPECT_TRUE(one.result.is_ready());
    const task_outcome outcome = outcome_of(one.result);
    EXPECT_TRUE(one.drops == 0 || (one.drops == 1 && one.dropped_as == outcome));
    if (one.is_periodic) return outcome;
    EXPECT_LE(one.runs, one.attempts);
    EXPECT_EQ(one.drops, one.has_options && one.runs == 0 ? 1 : 0);
    const bool must_have_run =
        outcome == task_outcome::completed || outcome == task_outcome::failed;
    EXPECT_TRUE(one.runs == 0 ? !must_have_run : outcome != task_outcome::discarded);
    return outcome;
  }

  void be_a_client(std::uint64_t seed) {
    dice roll(seed);
    std::vector<record*> own;
    for (int i = 0; i < per_client; ++i) {
      own.push_back(&submit(roll, false));
      future<void>& earlier = own[static_cast<std::size_t>(roll.below(i + 1))]->result;
      if (earlier.valid() && roll.one_in(4)) earlier.cancel();
      if (roll.one_in(8)) std::this_thread::sleep_for(roll.moment());
      ++progress_;
    }
  }

  void be_an_operator(std::uint64_t seed) {
    dice roll(seed);
    const auto patience = steady_clock::now() + 20ms;  // periodic tasks may fill the queue for good
    const int last = roll.below(4 * per_client);
    while (progress_ < std::min(last, 3 * per_client) && steady_clock::now() < patience) {
      if (roll.one_in(2)) pool_.resize(1 + roll.below(5));
      EXPECT_LE(pool_.stats().queued, 100U * per_client);
      EXPECT_LE(pool_.tasks().size(), 100U * per_client);
      std::this_thread::sleep_for(roll.moment());
    }
    const int mode = roll.below(3);
    if (mode == 0) pool_.shutdown();
    if (mode == 1) pool_.shutdown_now();
    if (mode == 2) pool_.shutdown_for(roll.moment());
  }

  record& submit(dice& roll, bool is_child) {
    record& one = new_record();
    const std::uint64_t seed = roll.seed();
    job task = with_destructor([this, &one, seed] { perform(one, seed); },
                               [&one] { one.has_released_captures = true; });
    try {
      const int way = roll.below(uses_options_ ? 16 : 4);
      if (way < 4) {
        one.result = is_child && way < 2 ? async(std::move(task)) : pool_.submit(std::move(task));
      } else if (way == 4) {
        one.is_periodic = true;
        one.result = pool_.every(100us, std::move(task), random_task_options(roll, one));
      } else if (way > 7) {
        one.result = pool_.submit(random_task_options(roll, one), std::move(task));
      } else if (auto taken = pool_.try_submit(random_task_options(roll, one), std::move(task))) {
        one.result = std::move(*taken);
      }
    } catch (const rejected& refusal) {
      EXPECT_NE(refusal.reason(), rejection::discarded);
    }
    return one;
  }

  void perform(record& one, std::uint64_t seed) {
    dice roll(seed + static_cast<std::uint64_t>(++one.runs));
    if (roll.one_in(4)) this_task::sleep_for(roll.moment());
    if (roll.one_in(4)) join(nothing(), nothing());
    if (!one.is_periodic && roll.one_in(5)) {
      // Shielded, since a submitter that is cancelled while a limit delays it has submitted
      // nothing.
      record* const child = shield([&] { return &submit(roll, true); });
      if (child->result.valid() && !child->is_periodic && roll.one_in(2)) child->result.wait();
    }
    if (roll.one_in(4)) throw test_error();
  }

  record& new_record() {
    const std::scoped_lock held(mutex_);
    return records_.emplace_back();
  }

  std::mutex mutex_;
  std::deque<record> records_;
  std::atomic<int> progress_ = 0;
  tine::pool pool_;
  bool uses_options_;
};

TEST(EverySubmission, ends_exactly_once_and_is_counted_as_its_submitter_saw_it) {
  dice roll(announce_seed());
  const long live = tracked::live();
  std::array<std::uint64_t, 6> total{};
  const auto has_seen_every_outcome = [&] { return std::ranges::count(total, 0U) == 0; };
  for (int i = 0; (i < 150 || !has_seen_every_outcome()) && !HasFailure(); ++i) {
    trial(roll).check(total);
  }
  EXPECT_EQ(tracked::live(), live);
}

}  // namespace
}  // namespace tine::test
