#include "model/checker.hpp"

#include <array>
#include <cstddef>
#include <deque>
#include <new>

// Last, because it redefines `new`, `delete`, `errno` and the `memory_order_*` constants.
#include <relacy/relacy.hpp>
#undef new
#undef delete

namespace tine::model {

struct word::state {
  explicit state(std::uint64_t initial) : atomic(initial), plain(initial) {}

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

  /// In C++, a sequentially consistent load that follows such a fence in the total order sees what
  /// the fence saw, whichever thread ran it. Relacy lacks that rule, so these two supply it.
  void record_fence() { fences_.fetch_add(1, rl::mo_seq_cst, RL_INFO); }
  void follow_fences() const {
    if (fences_.debug_value() != 0) fences_.load(rl::mo_seq_cst, RL_INFO);
  }

 private:
  static constexpr std::array<unsigned, 5> mean_turns{1, 3, 5, 11, 23};

  unsigned mean_turn_ = mean_turns.at(rl::rand(mean_turns.size()));
  rl::atomic<unsigned> fences_{0};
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

}  // namespace

testing::AssertionResult explore(unsigned executions,
                                 const std::function<std::unique_ptr<scenario>()>& make) {
  rl::ostringstream trace;  // allocates behind the back of Relacy's leak check
  rl::ostringstream progress;
  rl::test_params parameters;
  parameters.iteration_count = executions;
  parameters.execution_depth_limit = 20'000;
  parameters.output_stream = &trace;
  parameters.progress_stream = &progress;
  execution::make = &make;
  if (rl::simulate<execution>(parameters)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << trace.str();
}

void require(bool condition, call_site site) {
  if (!condition) rl::ctx().fail_test("", rl::test_result_user_assert_failed, at(site));
}

unsigned choose(unsigned bound) { return rl::rand(bound); }

void spin(call_site site) { rl::yield(1, at(site)); }

void light_fence(call_site site) { rl::atomic_thread_fence(rl::mo_seq_cst, at(site)); }

void heavy_fence(call_site site) {
  rl::atomic_thread_fence(rl::mo_seq_cst, at(site));
  const rl::preemption_disabler indivisible(rl::ctx());
  execution::current->record_fence();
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
  if (order == std::memory_order::seq_cst) execution::current->follow_fences();
  return state_.atomic.load(translate(order), at(site));
}

void word::store(std::uint64_t value, std::memory_order order, call_site site) {
  const auto indivisible = step(state_, site);
  state_.atomic.store(value, translate(order), at(site));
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
  auto target = state_.atomic(at(site));
  return weak ? target.compare_exchange_weak(expected, desired, translate(success),
                                             translate(failure))
              : target.compare_exchange_strong(expected, desired, translate(success),
                                               translate(failure));
}

void word::wait(std::uint64_t expected, call_site site) {
  execution::current->maybe_switch();
  if (state_.atomic.debug_value() != expected) return;
  state_.atomic.wait(rl::ctx(), /*is_timed=*/false, /*allow_spurious_wakeup=*/true, at(site));
}

void word::wake_all(call_site site) {
  const auto indivisible = step(state_, site);
  state_.atomic.wake(rl::ctx(), scenario::threads, at(site));
}

mutex::mutex() : state_(std::make_unique<state>()) {}
mutex::~mutex() = default;

void mutex::lock(call_site site) { state_->simulated.lock(at(site)); }
void mutex::unlock(call_site site) { state_->simulated.unlock(at(site)); }

}  // namespace tine::model
