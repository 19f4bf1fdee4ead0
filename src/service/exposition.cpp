#include "service/exposition.hpp"

#include <array>
#include <charconv>
#include <chrono>
#include <cstddef>

#include "platform/utf8.hpp"

namespace tine::detail {
namespace {

std::string decimal_seconds(std::chrono::duration<double> duration) {
  std::array<char, 32> digits{};  // a count of nanoseconds has 19 at most
  const std::to_chars_result written = std::to_chars(digits.data(), digits.data() + digits.size(),
                                                     duration.count(), std::chars_format::fixed);
  return {digits.data(), written.ptr};
}

}  // namespace

std::string exposition::label(std::string_view name, std::string_view value) {
  std::string pair = std::string(name) + "=\"";
  for (const char c : to_valid_utf8(value)) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') {
      pair += {'\\', c};
    } else if (c == '\n') {
      pair += "\\n";
    } else if ((byte < 0x20 && c != '\t') || byte == 0x7F) {
      pair += replacement_character;  // the format has no escape for these
    } else {
      pair += c;
    }
  }
  return pair += '"';
}

void exposition::begin(std::string_view name, std::string_view type, std::string_view help) {
  metric_ = name;
  text_.append("# HELP ").append(name).append(" ").append(help).append("\n");
  text_.append("# TYPE ").append(name).append(" ").append(type).append("\n");
}

void exposition::sample(std::string_view labels, std::uint64_t value) {
  line("", labels, std::to_string(value));
}

void exposition::sample(std::string_view labels, const histogram& durations) {
  std::uint64_t so_far = 0;
  for (std::size_t i = 0; i < durations.buckets.size(); ++i) {
    so_far += durations.buckets[i];
    const std::string bound =
        i < histogram::bounded_buckets ? decimal_seconds(histogram::upper_bound(i)) : "+Inf";
    line("_bucket", std::string(labels) + ',' + label("le", bound), std::to_string(so_far));
  }
  line("_sum", labels, decimal_seconds(durations.sum));
  line("_count", labels, std::to_string(so_far));
}

void exposition::line(std::string_view suffix, std::string_view labels, std::string_view value) {
  text_.append(metric_).append(suffix).append("{").append(labels).append("} ");
  text_.append(value).append("\n");
}

}  // namespace tine::detail
