// All that passes between clients, managers and servers. They share nothing else that changes.
//
//   client --job--> manager --job--> server
//   client <-answer- manager <-job-- server
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <tine/tine.hpp>

#include "dispatcher/scenario.hpp"

namespace dispatcher {

/// A channel whose senders never wait, so that a cycle of them cannot deadlock.
template <class Message>
struct inbox : tine::channel<Message> {
  inbox() : tine::channel<Message>(tine::unbounded) {}
};

struct answer {
  const request* subject = nullptr;
  std::optional<std::size_t> server{};  ///< Empty if every attempt failed.
  std::size_t attempts = 0;
  millis latency{};
};

enum class attempt_result { done, failed, timed_out };

/// A request on its way round.
struct job {
  const request* subject = nullptr;
  inbox<answer>* client = nullptr;
  inbox<job>* manager = nullptr;     ///< Where the server sends it back.
  std::vector<std::size_t> tried{};  ///< The servers that have had it, in order.
  attempt_result result{};           ///< On the last of those.
};

}  // namespace dispatcher
