#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <chrono>
#include <stop_token>

#include "http_service/message.hpp"

namespace http_service {

/// What all of a server's connections go by.
struct connection_rules {
  handler answer;

  /// For each of: starting a request, finishing it, and taking the response.
  std::chrono::duration<double> client_timeout;

  bool log;

  std::stop_token draining;  ///< Once stopped, no connection waits for another request.
  std::stop_token overdue;   ///< Once stopped, unanswered requests get a 503.
};

/// Speaks HTTP/1.1 with one client until either side has had enough. No client can make it throw.
void serve_connection(boost::asio::ip::tcp::socket socket, const connection_rules& rules);

}  // namespace http_service
