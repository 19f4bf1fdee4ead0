// Clients and servers, and the tasks that connect them to the managers.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <tine/tine.hpp>

#include "dispatcher/manager.hpp"
#include "dispatcher/messages.hpp"
#include "dispatcher/scenario.hpp"
#include "dispatcher/timeline.hpp"

namespace dispatcher {

class simulation {
 public:
  simulation(const scenario& setup, const workload& requests, bool logged)
      : setup_(setup),
        requests_(requests),
        time_(setup.time_scale, logged),
        clients_(requests.size()),
        managers_(static_cast<std::size_t>(setup.managers)),
        servers_(static_cast<std::size_t>(setup.servers)) {}

  /// Returns all that each client received. When one kind of task has ended, the inboxes of the
  /// next are closed, so a lost or doubled answer shows in the result instead of hanging the run.
  std::vector<std::vector<answer>> run() {
    tine::task_group cast;
    cast.run([this] {
      run_each(clients_.size(), &simulation::client);
      for (inbox<job>& requests : managers_) requests.close();
    });
    cast.run([this] {
      run_each(managers_.size(), &simulation::manage);
      for (inbox<job>& jobs : servers_) jobs.close();
    });
    cast.run([this] { run_each(servers_.size(), &simulation::serve); });
    cast.wait();

    std::vector<std::vector<answer>> received(clients_.size());
    for (std::size_t index = 0; index < clients_.size(); ++index) {
      clients_[index].close();
      for (const answer& one : clients_[index]) received[index].push_back(one);
    }
    return received;
  }

 private:
  void run_each(std::size_t count, void (simulation::*role)(std::size_t)) {
    tine::task_group group;
    for (std::size_t index = 0; index < count; ++index) {
      group.run([this, role, index] { (this->*role)(index); });
    }
    group.wait();
  }

  void client(std::size_t index) {
    for (const request& next : requests_[index]) {
      pass(next.sent_at - time_.now());
      managers_[index % managers_.size()].send(job{.subject = &next, .client = &clients_[index]});
    }
  }

  void manage(std::size_t index) { manager(setup_, time_, servers_).run(managers_[index]); }

  void serve(std::size_t index) {
    for (job& next : servers_[index]) {
      next.result = attempt(next, weight_of(index));
      inbox<job>& sender = *next.manager;
      sender.send(std::move(next));
    }
  }

  [[nodiscard]] attempt_result attempt(const job& next, int weight) const {
    const bool fails = next.subject->fails[next.tried.size() - 1];
    const millis work = next.subject->cost * 2 / weight;
    try {
      tine::with_timeout(time_.in_real_time(millis(setup_.timeout)),
                         [&] { pass(fails ? work / 2 : work); });
    } catch (const tine::timed_out&) {
      return attempt_result::timed_out;
    }
    return fails ? attempt_result::failed : attempt_result::done;
  }

  /// The sleep holds no worker, so any number of simulations can run at once.
  void pass(millis time) const { tine::this_task::sleep_for(time_.in_real_time(time)); }

  const scenario& setup_;
  const workload& requests_;
  timeline time_;
  std::vector<inbox<answer>> clients_;
  std::vector<inbox<job>> managers_;
  std::vector<inbox<job>> servers_;
};

}  // namespace dispatcher
