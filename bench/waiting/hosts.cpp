#include "waiting/hosts.hpp"

#include <boost/fiber/algo/shared_work.hpp>
#include <boost/fiber/barrier.hpp>
#include <boost/fiber/fiber.hpp>
#include <boost/fiber/operations.hpp>
#include <latch>
#include <thread>
#include <vector>

namespace bench {

void tine_host::run(std::span<const routine> routines) {
  for (const routine& each : routines) pool_.post([&each] { each(); });
  pool_.wait_idle();
}

void thread_host::run(std::span<const routine> routines) {
  const std::vector<std::jthread> all(routines.begin(), routines.end());
}

void fiber_host::run(std::span<const routine> routines) const {
  namespace fibers = boost::fibers;
  fibers::barrier all_ended(thread_count_);
  std::latch all_woken(static_cast<std::ptrdiff_t>(thread_count_));

  const auto run_share = [&](std::size_t first) {
    if (policy_ == scheduler::shared_work) {
      fibers::use_scheduling_algorithm<fibers::algo::shared_work>();
    }
    std::vector<fibers::fiber> own;
    for (std::size_t i = first; i < routines.size(); i += thread_count_) {
      own.emplace_back([&each = routines[i]] { each(); });
    }
    for (fibers::fiber& each : own) each.join();
    all_ended.wait();             // this thread may still hold another's fibers
    all_woken.arrive_and_wait();  // a waker touches this thread's scheduler, which dies with it
  };

  std::vector<std::jthread> all;
  while (all.size() < thread_count_) all.emplace_back(run_share, all.size());
}

}  // namespace bench
