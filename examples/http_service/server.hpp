#pragma once

#include <string>

#include "http_service/message.hpp"

namespace http_service {

/// Times are in seconds.
struct server_options {
  std::string address = "127.0.0.1";
  int port = 8080;
  int connections = 4096;
  double client_timeout = 10;
  double grace = 30;
  bool log = false;
};

/// Gives each connection a task in the current pool. After SIGTERM or SIGINT it takes no more, and
/// returns once it has answered every request that had arrived. Throws if it cannot listen.
void run_server(const server_options& options, const handler& answer);

}  // namespace http_service
