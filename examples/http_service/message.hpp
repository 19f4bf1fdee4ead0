// Requests and responses as the service sees them, so that only connection.cpp compiles Beast.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace http_service {

struct request {
  std::string_view path;  ///< Without its query.
  std::string_view trace_id;
};

struct response {
  unsigned status = 200;
  std::string body{};
  std::string_view content_type = "text/plain; charset=utf-8";
};

/// Answers a GET. It runs on the connection's task, and may wait.
using handler = std::function<response(const request&)>;

}  // namespace http_service
