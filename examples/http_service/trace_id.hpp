#pragma once

#include <cstddef>
#include <random>
#include <string>
#include <string_view>

namespace http_service {

/// The trace ID for a request whose header says `given`, or a random one if that is empty.
///
/// It is the first 128 bytes, percent-encoded but for letters, digits and "-._~:". So it can go
/// into a header, JSON or a log as it is, whatever the client has sent.
[[nodiscard]] inline std::string make_trace_id(std::string_view given) {
  constexpr std::string_view hex = "0123456789ABCDEF";
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~:";
  std::string id;
  for (const char c : given.substr(0, 128)) {
    const std::size_t byte = static_cast<unsigned char>(c);
    if (plain.find(c) != std::string_view::npos) {
      id += c;
    } else {
      id += {'%', hex[byte / 16], hex[byte % 16]};
    }
  }
  if (given.empty()) {
    thread_local std::mt19937_64 random(std::random_device{}());
    for (int i = 0; i < 16; ++i) id += hex[random() % 16];
  }
  return id;
}

}  // namespace http_service
