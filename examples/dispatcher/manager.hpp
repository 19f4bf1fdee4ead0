#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include <tine/tine.hpp>

#include "dispatcher/messages.hpp"
#include "dispatcher/scenario.hpp"
#include "dispatcher/strategy.hpp"
#include "dispatcher/timeline.hpp"

namespace dispatcher {

/// Hands requests to servers, moves those that fail, and answers the clients. One task runs it, so
/// it needs no lock.
class manager {
 public:
  manager(const scenario& setup, const timeline& time, std::span<inbox<job>> servers)
      : attempts_(static_cast<std::size_t>(setup.attempts)),
        time_(time),
        servers_(servers),
        balancer_(setup) {}

  /// Returns once `requests` is closed and all have been answered.
  void run(inbox<job>& requests) {
    bool open = true;
    const auto take_request = [&](std::optional<job> next) {
      open = next.has_value();
      if (next) welcome(std::move(*next));
    };
    const auto take_report = [&](std::optional<job> back) {
      if (back) review(std::move(*back));
    };
    while (open || !balancer_.is_idle()) {
      tine::select(tine::on_receive(requests, take_request).when(open),
                   tine::on_receive(reports_, take_report));
      hand_out();
    }
  }

 private:
  static std::string server_name(std::size_t server) {
    return "server " + std::to_string(server + 1);
  }

  void welcome(job next) {
    const request& subject = *next.subject;
    time_.log(subject, "arrives: cost " + timeline::whole(subject.cost) + " ms" +
                           (subject.urgent ? ", urgent" : ""));
    hold(std::move(next));
  }

  /// A request that is tried again keeps its place in the order.
  void hold(job next) {
    const std::pair place(balancer_.rank_of(*next.subject), next.subject->sent_at);
    waiting_.emplace(place, std::move(next));
  }

  void hand_out() {
    for (auto next = waiting_.begin(); next != waiting_.end() && balancer_.has_room();) {
      if (const std::optional<std::size_t> server = balancer_.assign(next->second.tried)) {
        send(std::move(next->second), *server);
        next = waiting_.erase(next);
      } else {
        ++next;
      }
    }
  }

  void send(job next, std::size_t server) {
    time_.log(*next.subject, "goes to " + server_name(server));
    next.manager = &reports_;
    next.tried.push_back(server);
    servers_[server].send(std::move(next));
  }

  void review(job back) {
    const std::size_t server = back.tried.back();
    balancer_.release(server);
    if (back.result == attempt_result::done) {
      reply(back, server);
      return;
    }
    const char* const how = back.result == attempt_result::failed ? "failed on " : "timed out on ";
    time_.log(*back.subject, how + server_name(server));
    if (back.tried.size() < attempts_) {
      hold(std::move(back));
    } else {
      reply(back, std::nullopt);
    }
  }

  void reply(const job& ended, std::optional<std::size_t> server) {
    const millis latency = time_.now() - ended.subject->sent_at;
    time_.log(*ended.subject, "is answered " +
                                  (server ? "by " + server_name(*server) : "with an error") +
                                  " after " + timeline::whole(latency) + " ms");
    ended.client->send(answer{ended.subject, server, ended.tried.size(), latency});
  }

  std::size_t attempts_;
  const timeline& time_;
  std::span<inbox<job>> servers_;
  balancer balancer_;
  inbox<job> reports_;
  std::multimap<std::pair<int, millis>, job> waiting_;
};

}  // namespace dispatcher
