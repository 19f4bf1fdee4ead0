#pragma once

#include <boost/fiber/buffered_channel.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include <tine/tine.hpp>

#include "harness/locked_queue.hpp"

/// A host runs a set of routines at once, and names the channel through which they can talk.
namespace bench {

using routine = std::function<void()>;

/// A task per routine.
class tine_host {
 public:
  using channel = tine::channel<std::int64_t>;

  explicit tine_host(int workers) : pool_(workers) {}
  void run(std::span<const routine> routines);

 private:
  tine::pool pool_;
};

/// A thread per routine.
struct thread_host {
  using channel = locked_queue<std::int64_t>;

  static void run(std::span<const routine> routines);
};

/// A Boost fiber per routine.
class fiber_host {
 public:
  /// `capacity` must be one less than a power of two, as Boost keeps a slot of its ring empty.
  class channel {
   public:
    explicit channel(std::ptrdiff_t capacity) : ring_(static_cast<std::size_t>(capacity) + 1) {}

    void send(std::int64_t item) { ring_.push(item); }
    void close() { ring_.close(); }

    std::optional<std::int64_t> receive() {
      std::int64_t item = 0;
      if (ring_.pop(item) != boost::fibers::channel_op_status::success) return std::nullopt;
      return item;
    }

   private:
    boost::fibers::buffered_channel<std::int64_t> ring_;
  };

  enum class scheduler {
    round_robin,  ///< Boost's default: fibers stay on their thread, which sleeps when none is
                  ///< ready.
    shared_work,  ///< Threads spin on one queue of ready fibers.
  };

  explicit fiber_host(int thread_count, scheduler policy = scheduler::round_robin)
      : thread_count_(static_cast<std::size_t>(thread_count)), policy_(policy) {}

  void run(std::span<const routine> routines) const;

 private:
  std::size_t thread_count_;
  scheduler policy_;
};

}  // namespace bench
