#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tine::detail {

/// U+FFFD, which stands for something that is not text.
inline constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

/// The length of the UTF-8 character that starts `text`, which is not empty, or 0 if none does.
[[nodiscard]] constexpr std::size_t utf8_length(std::string_view text) noexcept {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = 2U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  if (text.size() < length) return 0;

  unsigned code = lead & (0x7FU >> length);
  for (const char c : text.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte & 0xC0U) != 0x80) return 0;
    code = code << 6U | (byte & 0x3FU);
  }
  const bool is_overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return is_overlong || is_surrogate || code > 0x10FFFF ? 0 : length;
}

/// `text`, with U+FFFD for each byte that is not part of a UTF-8 character.
[[nodiscard]] inline std::string to_valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    valid += length != 0 ? text.substr(0, length) : replacement_character;
    text.remove_prefix(length != 0 ? length : 1);
  }
  return valid;
}

}  // namespace tine::detail
