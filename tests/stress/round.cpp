#include "stress/round.hpp"

#include <ostream>
#include <random>
#include <thread>

#include "stress/interpreter.hpp"
#include "stress/pauses.hpp"
#include "stress/venue.hpp"
#include "support/rendezvous.hpp"
#include "support/tracked.hpp"

namespace tine::test {
namespace {

constexpr std::size_t programs_per_caller = 8;

/// Runs a program as a visitor, as a task, or outside every pool.
void launch(node& program) {
  pool& host = venue::current->pools[0];
  const auto whole = [&] { run_and_discard(program); };
  const std::size_t way = program.choose(60, 8);
  if (way == 0) {
    whole();
  } else if (way < 4) {
    host.run(whole);
  } else {
    host.submit(whole).get();
  }
}

/// With nothing else to wake the workers, a wake-up that a fork loses is a hang.
void force_a_theft(pool& host) {
  if (host.size() > 1) host.run([] { join_with_theft([] {}, [] {}); });
}

bool counters_agree(const pool_stats& counted) {
  return counted.queued == 0 && counted.rejected == 0 && counted.discarded == 0 &&
         counted.submitted ==
             counted.completed + counted.failed + counted.cancelled + counted.timed_out;
}

}  // namespace

round::round(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto one_of = [&](std::initializer_list<unsigned> choices) {
    return std::data(choices)[random() % choices.size()];
  };
  options_[0].workers = one_of({1, 1, 2, 2, 2, 3, 3, 4, 4, 8, 16, 32, 64});
  options_[1].workers = one_of({1, 2, 3});
  for (pool_options& options : options_) options.queue_capacity = one_of({0, 0, 0, 0, 1, 4});
  pause_rarity_ = one_of({0, 2, 8, 8, 32, 32, 128});

  callers_.resize(one_of({1, 1, 2, 3}));
  for (script& programs : callers_) {
    while (programs.size() < programs_per_caller) {
      programs.push_back(make_program(random, one_of({2, 3, 5, 8, 16, 32, 64, 200})));
    }
  }
}

void round::play() {
  set_pause_rarity(pause_rarity_);
  const node& last = *callers_.back().back();
  {
    venue shared(options_[0], options_[1]);
    std::vector<std::jthread> threads;
    threads.reserve(callers_.size());
    for (const script& programs : callers_) {
      threads.emplace_back([&] {
        for (const auto& program : programs) {
          launch(*program);
          if (callers_.size() == 1) force_a_theft(shared.pools[0]);
        }
      });
    }
    threads.clear();
    for (pool& host : shared.pools) {
      host.wait_idle();
      require(counters_agree(host.stats()), last, "every submission of the round ends once");
    }
  }
  default_pool().wait_idle();
  require(tracked::live() == 0, last, "every capture and exception of the round is destroyed once");
}

void round::describe(std::ostream& out) const {
  for (const script& programs : callers_) {
    for (const auto& program : programs) {
      if (program->state.load(std::memory_order_relaxed) == progress::running) print(out, *program);
    }
  }
  out << "The pools began with " << options_[0].workers.value() << " and "
      << options_[1].workers.value() << " workers.\n";
}

std::size_t round::program_count() const { return callers_.size() * programs_per_caller; }

}  // namespace tine::test
