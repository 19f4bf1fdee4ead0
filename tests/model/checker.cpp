#include "model/checker.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstdlib>
#include <deque>
#include <new>
#include <string_view>

// Last, because it redefines `new`, `delete`, `errno` and the `memory_order_*` constants.
#include <relacy/relacy.hpp>
#undef new
#undef delete

namespace tine::model {

struct word::state {
  explicit state(std::uint64_t initial) : atomic(initial), plain(initial) {}

  auto& history() { return *static_cast<rl::atomic_data_impl<scenario::threads>*>(atomic.impl_); }

  rl::atomic<std::uint64_t> atomic;
  rl::var<std::uint64_t> plain;
  rl::var<bool> alive{true};  // every access reads it, so the destructor's write can race with one
};

struct mutex::state {
  rl::mutex simulated;
};

namespace {

// Relacy's replacements are inline. Unless both are emitted, other files would use only one.
[[gnu::used]] void* (*const replaced_new)(std::size_t) = &::operator new;
[[gnu::used]] void (*const replaced_delete)(void*) = &::operator delete;

/// One run of a scenario. Relacy constructs it, with no arguments.
class execution : public rl::test_suite<execution, scenario::threads> {
 public:
  static inline const std::function<std::unique_ptr<scenario>()>* make = nullptr;
  static inline execution* current = nullptr;

  void before() {
    current = this;
    scenario_ = (*make)();
  }

  void thread(unsigned index) { scenario_->run(index); }
  void after() { scenario_->verify(); }

  word::state& add_word(std::uint64_t initial) {
    const rl::preemption_disabler indivisible(rl::ctx());  // making an atomic is a step, to Relacy
    return words_.emplace_back(initial);
  }

  /// Left to itself Relacy picks a thread at every step, so that one hardly ever gets far ahead of
  /// another. Here each execution has its own mean length of turn.
  void maybe_switch() const {
    if (rl::rand(mean_turn_) == 0) rl::ctx().sched();
  }

  // What was done before the fences so far. Relacy's own fence is stronger than either kind.
  rl::sync_var<scenario::threads> light_fences;
  rl::sync_var<scenario::threads> heavy_fences;

 private:
  static constexpr std::array<unsigned, 5> mean_turns{1, 3, 5, 11, 23};

  unsigned mean_turn_ = mean_turns.at(rl::rand(mean_turns.size()));
  std::deque<word::state> words_;
  std::unique_ptr<scenario> scenario_;
};

rl::debug_info at(call_site site) { return {"", site.file_name(), site.line()}; }

rl::memory_order translate(std::memory_order order) {
  switch (order) {
    case std::memory_order::relaxed:
      return rl::mo_relaxed;
    case std::memory_order::consume:
    case std::memory_order::acquire:
      return rl::mo_acquire;
    case std::memory_order::release:
      return rl::mo_release;
    case std::memory_order::acq_rel:
      return rl::mo_acq_rel;
    case std::memory_order::seq_cst:
      break;
  }
  return rl::mo_seq_cst;
}

/// Lets other threads go first, and then keeps them out for one atomic operation on `target`.
[[nodiscard]] rl::preemption_disabler step(const word::state& target, call_site site) {
  execution::current->maybe_switch();
  require(target.alive(at(site)).load(), site);
  return {rl::ctx()};
}

/// Returns 0 if TINE_MODEL_SCALE is malformed.
unsigned scale() {
  const char* const setting = std::getenv("TINE_MODEL_SCALE");  // NOLINT(concurrency-mt-unsafe)
  const std::string_view text = setting != nullptr ? setting : "1";
  unsigned factor = 0;
  return std::from_chars(text.begin(), text.end(), factor).ptr == text.end() ? factor : 0;
}

}  // namespace

testing::AssertionResult explore(unsigned executions,
                                 const std::function<std::unique_ptr<scenario>()>& make) {
  if (scale() == 0)
    return testing::AssertionFailure() << "TINE_MODEL_SCALE must be a whole number from 1";
  if (scale() > 1) alarm(0);  // lifts the time limit; each execution still has its limit of steps
  forget_sites();
  rl::ostringstream trace;  // allocates behind the back of Relacy's leak check
  rl::ostringstream progress;
  rl::ostringstream failed_execution;
  rl::test_params parameters;
  parameters.iteration_count = rl::iteration_t{executions} * scale();
  parameters.execution_depth_limit = 20'000;
  parameters.output_stream = &trace;
  parameters.progress_stream = &progress;
  execution::make = &make;

  // `rl::simulate` does the same, but compiles two more schedulers.
  const auto run = rl::run_test<execution, rl::random_scheduler<scenario::threads>>;
  if (run(parameters, failed_execution, false) == rl::test_result_success)
    return testing::AssertionSuccess();
  parameters.initial_state = failed_execution.str();
  parameters.collect_history = true;
  run(parameters, failed_execution, true);
  return testing::AssertionFailure() << trace.str();
}

void require(bool condition, call_site site) {
  if (!condition) rl::ctx().fail_test("", rl::test_result_user_assert_failed, at(site));
}

unsigned choose(unsigned bound) { return rl::rand(bound); }

void spin(call_site site) { rl::yield(1, at(site)); }

void light_fence(call_site site) {
  execution::current->maybe_switch();
  rl::ctx().exec_log_msg(at(site), "light fence");
  execution::current->light_fences.release(rl::ctx().threadx_);
  execution::current->heavy_fences.acquire(rl::ctx().threadx_);
}

void heavy_fence(call_site site) {
  execution::current->maybe_switch();
  rl::ctx().exec_log_msg(at(site), "heavy fence");
  execution::current->light_fences.acquire(rl::ctx().threadx_);
  execution::current->heavy_fences.acq_rel(rl::ctx().threadx_);
}

word::word(std::uint64_t initial) : state_(execution::current->add_word(initial)) {}

word::~word() { state_.alive(RL_INFO).store(false); }

std::uint64_t word::read(call_site site) const {
  require(state_.alive(at(site)).load(), site);
  return state_.plain(at(site)).load();
}

void word::write(std::uint64_t value, call_site site) {
  require(state_.alive(at(site)).load(), site);
  state_.plain(at(site)).store(value);
}

std::uint64_t word::load(std::memory_order order, call_site site) const {
  const auto indivisible = step(state_, site);
  if (order == std::memory_order::seq_cst)
    execution::current->heavy_fences.acquire(rl::ctx().threadx_);
  return state_.atomic.load(translate(order), at(site));
}

void word::store(std::uint64_t value, std::memory_order order, call_site site) {
  const auto indivisible = step(state_, site);
  state_.atomic.store(value, translate(order), at(site));

  // Relacy lets a store continue a release sequence if the last one was the same thread's. Since
  // C++20 it releases only what it releases itself.
  auto& released = state_.history().history_[state_.atomic.last_index_].acq_rel_order_;
  if (order == std::memory_order::relaxed) {
    std::ranges::fill(released, 0);
  } else {
    std::copy_n(rl::ctx().threadx_->acq_rel_order_, scenario::threads, released);
  }
}

std::uint64_t word::modify(change how, std::uint64_t operand, std::memory_order order,
                           call_site site) {
  const auto indivisible = step(state_, site);
  if (how == change::add) return state_.atomic.fetch_add(operand, translate(order), at(site));
  if (how == change::set_bits) return state_.atomic.fetch_or(operand, translate(order), at(site));
  return state_.atomic.exchange(operand, translate(order), at(site));
}

bool word::compare_exchange(std::uint64_t& expected, std::uint64_t desired, bool weak,
                            std::memory_order success, std::memory_order failure, call_site site) {
  const auto indivisible = step(state_, site);
  if (state_.atomic.debug_value() == expected && (!weak || rl::rand(4) != 0)) {
    state_.atomic.exchange(desired, translate(success), at(site));
    return true;
  }
  // Relacy's own would read the newest value, but a failure is a mere load and may be stale.
  std::uint64_t seen = state_.atomic.load(translate(failure), at(site));
  while (seen == expected && !weak) seen = state_.atomic.load(translate(failure), at(site));
  expected = seen;
  return false;
}

// These two go round Relacy's futex, whose wake-up synchronises.

void word::wait(std::uint64_t expected, call_site site) {
  execution::current->maybe_switch();
  if (state_.atomic.debug_value() != expected) return;
  state_.history().futex_ws_.park_current(
      rl::ctx(), /*is_timed=*/false, /*allow_spurious_wakeup=*/true, /*do_switch=*/false, at(site));
}

void word::wake_all(call_site site) {
  const auto indivisible = step(state_, site);
  state_.history().futex_ws_.unpark_all(rl::ctx(), at(site));
}

mutex::mutex() : state_(std::make_unique<state>()) {}
mutex::~mutex() = default;

void mutex::lock(call_site site) { state_->simulated.lock(at(site)); }
void mutex::unlock(call_site site) { state_->simulated.unlock(at(site)); }

}  // namespace tine::model
