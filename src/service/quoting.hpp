#pragma once

#include <string>
#include <string_view>

namespace tine::detail {

/// `text` in double quotes, with a backslash before each quote and backslash. A control character
/// becomes `hex_prefix` and two hexadecimal digits.
[[nodiscard]] inline std::string in_quotes(std::string_view text,
                                           std::string_view hex_prefix = "\\x") {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string quoted = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7f) {
      quoted.append(hex_prefix).append({digits[byte / 16], digits[byte % 16]});
    } else {
      if (c == '"' || c == '\\') quoted += '\\';
      quoted += c;
    }
  }
  return quoted += '"';
}

}  // namespace tine::detail
