#include "tine/algorithms/pipeline_core.hpp"

#include <mutex>
#include <utility>
#include <vector>

#include "algorithms/stage_gate.hpp"
#include "tine/algorithms/flow.hpp"
#include "tine/waiting/this_task.hpp"

namespace tine::detail {
namespace {

/// One run of a pipeline.
///
/// One child at a time is the reader. It gets an item from the source, adds the next reader to the
/// group, and then carries its item through the stages, so the item stays in one core's cache. A
/// thief gets the next reader only if that takes long enough to be worth it.
///
/// No thread waits for another. An item at a busy stage is left for whoever holds the stage, and
/// with no slot free the reader is left for whoever frees one.
class pipeline_flow {
 public:
  pipeline_flow(task_group& group, std::size_t /*workers*/, pipeline_steps& steps,
                std::span<const stage_mode> modes, std::uint64_t limit)
      : group_(group), steps_(steps), modes_(modes), gates_(modes.size()), unmade_slots_(limit) {}

  void start() { read(*take_slot()); }

 private:
  void add_reader(pipeline_slot& slot) {
    group_.run([this, &slot] { read(slot); });
  }

  void read(pipeline_slot& slot) {
    if (!steps_.produce(slot)) return;
    slot.sequence = produced_++;
    if (pipeline_slot* const next = take_slot()) add_reader(*next);
    carry(slot, 0);
  }

  void carry(pipeline_slot& first, std::size_t stage) {
    pipeline_slot* slot = &first;
    for (; stage != modes_.size(); ++stage) {
      if (this_task::stop_requested()) return;
      if (modes_[stage] == stage_mode::parallel) {
        steps_.apply(stage, *slot);
      } else {
        slot = gates_[stage].enter(*slot, modes_[stage]) ? serve(*slot, stage) : nullptr;
        if (slot == nullptr) return;
      }
    }
    give_back(*slot);
  }

  /// Runs a serial stage on `first` and on those that queue behind it. A stage with a queue is the
  /// bottleneck, so this thread stays with it and offers the items that have passed to others.
  /// Returns the last of them, or null if the run has been stopped.
  pipeline_slot* serve(pipeline_slot& first, std::size_t stage) {
    for (pipeline_slot* slot = &first; !this_task::stop_requested();) {
      steps_.apply(stage, *slot);
      pipeline_slot* const next = gates_[stage].leave(modes_[stage]);
      if (next == nullptr) return slot;
      if (stage + 1 == modes_.size()) {
        give_back(*slot);
      } else {
        group_.run([this, slot, stage] { carry(*slot, stage + 1); });
      }
      slot = next;
    }
    return nullptr;
  }

  /// For the reader. If it gives null, the next `give_back` adds a reader.
  pipeline_slot* take_slot() {
    {
      const std::scoped_lock held(lock_);
      if (free_ != nullptr) return std::exchange(free_, free_->next_free);
      reader_stopped_ = unmade_slots_ == 0;
      if (reader_stopped_) return nullptr;
    }
    --unmade_slots_;
    return &steps_.make_slot();
  }

  void give_back(pipeline_slot& slot) {
    {
      const std::scoped_lock held(lock_);
      if (!std::exchange(reader_stopped_, false)) {
        slot.next_free = std::exchange(free_, &slot);
        return;
      }
    }
    add_reader(slot);
  }

  task_group& group_;
  pipeline_steps& steps_;
  std::span<const stage_mode> modes_;
  std::vector<stage_gate> gates_;

  // The reader's.
  alignas(cache_line) std::uint64_t unmade_slots_;
  std::uint64_t produced_ = 0;

  spin_lock lock_;  // guards what follows
  bool reader_stopped_ = false;
  pipeline_slot* free_ = nullptr;
};

}  // namespace

void run_pipeline(pipeline_steps& steps, std::span<const stage_mode> modes, std::uint64_t limit) {
  run_flow<pipeline_flow>(steps, modes, limit);
}

}  // namespace tine::detail
