#pragma once

#include "model/atomics.hpp"
#include "scheduler/parker.hpp"
#include "tine/scheduler/wait_claim.hpp"

namespace tine::model {

using parker = detail::basic_parker<atomics>;

/// The steps that `detail::waiter` takes on a thread that is no worker.
class waiter {
 public:
  explicit waiter(parker& spot) : spot_(&spot) {}

  detail::wake_reason wait() {
    if (!claim_.is_released() && claim_.fall_asleep()) {
      while (!claim_.is_released()) spot_->park();
    }
    return claim_.reason();
  }

  [[nodiscard]] bool claim(detail::wake_reason why) { return claim_.claim(why); }

  void resume() {
    parker& spot = *spot_;
    if (claim_.release()) spot.unpark();
  }

  void signal() {
    if (claim(detail::wake_reason::signalled)) resume();
  }

 private:
  detail::wait_claim<atomics> claim_;
  parker* spot_;
};

}  // namespace tine::model
