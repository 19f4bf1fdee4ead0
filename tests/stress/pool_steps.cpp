// Steps that go to other pools and threads, and that resize, make and destroy pools.

#include <array>

#include "stress/interpreter.hpp"
#include "stress/venue.hpp"
#include "support/tracked.hpp"

namespace tine::test {
namespace {

pool& pool_for(const node& self) { return venue::current->pools.at(self.choose(0, 2)); }

value resize_pool(node& self) {
  pool_for(self).resize(1 + self.choose(1, venue::current->most_workers));
  return self.seed;
}

value visit_pool(node& self) {
  return pool_for(self).run([&] { return run(self.operand(0)); });
}

value by_blocking(node& self) {
  return blocking([&] { return visit_pool(self); });
}

/// The outcome of a posted operand.
class parcel {
 public:
  void fill(node& operand) {
    error_ = thrown_id([&] { result_ = run(operand); });
  }
  [[nodiscard]] value open() const {
    if (error_ != nothing_thrown) throw test_error(error_);
    return result_;
  }

 private:
  value result_ = 0;
  int error_ = nothing_thrown;
};

value by_post(node& self) {
  parcel outcome;
  latch done(1);
  pool_for(self).post([&, capture = tracked()] {
    outcome.fill(self.operand(0));
    done.count_down();
  });
  shield([&] { done.wait(); });
  return outcome.open();
}

/// Only the pool's destructor waits for the operand.
value in_own_pool(node& self) {
  parcel outcome;
  pool(1 + self.choose(0, 3)).post([&] { outcome.fill(self.operand(0)); });
  return outcome.open();
}

}  // namespace

std::span<const step> pool_steps() {
  using enum precedence;
  static constexpr auto steps = std::to_array<step>({
      {"resize", resize_pool, shape::leaf, any, false, true, 1},
      {"visit a pool", visit_pool, shape::wrapper, real, false},
      {"blocking", by_blocking, shape::wrapper, real, true, false, 2},
      {"post", by_post, shape::wrapper, real},
      {"own pool", in_own_pool, shape::wrapper, real, true, false, 1},
  });
  return steps;
}

}  // namespace tine::test
