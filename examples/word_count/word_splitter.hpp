// Turns UTF-8 text into word counts.
#pragma once

#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cwchar>
#include <cwctype>
#include <string>
#include <string_view>
#include <unordered_map>

namespace word_count {

using word_counts = std::unordered_map<std::string, std::uint64_t>;

/// Counts the words of one text, which may arrive in pieces cut anywhere. Needs a UTF-8 locale.
///
/// A word is a run of letters, digits and underscores that does not start with a digit. It is
/// counted in lower case.
class word_splitter {
 public:
  /// In bytes. A longer run is data rather than a word, and would take unbounded memory.
  static constexpr std::size_t longest_word = 128;

  explicit word_splitter(word_counts& counts) : counts_(counts) {}

  void read(std::string_view piece) {
    for (const char byte : piece) {
      if (static_cast<unsigned char>(byte) < 0x80) {
        read_ascii(byte);
      } else {
        read_multibyte(byte);
      }
    }
  }

  /// Ends the text, and says whether all of it was valid UTF-8.
  bool finish() {
    read_ascii('\n');
    return valid_;
  }

 private:
  void read_ascii(char c) {
    if (inside_character_) skip_invalid();
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    if ((c >= 'a' && c <= 'z') || is_digit(c) || c == '_') {
      append(c);
    } else {
      end_word();
    }
  }

  void read_multibyte(char byte) {
    constexpr auto invalid = static_cast<std::size_t>(-1);
    constexpr auto incomplete = static_cast<std::size_t>(-2);
    wchar_t character = 0;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): it is safe when given a state of its own.
    const std::size_t result = std::mbrtowc(&character, &byte, 1, &decoder_);
    inside_character_ = result == incomplete;
    if (result == invalid) {
      skip_invalid();
    } else if (!inside_character_) {
      read_character(static_cast<std::wint_t>(character));
    }
  }

  void read_character(std::wint_t character) {
    static const std::wctype_t accent = std::wctype("combining");
    if (std::iswalnum(character) == 0 && std::iswctype(character, accent) == 0) {
      end_word();
      return;
    }
    std::array<char, MB_LEN_MAX> bytes{};
    const auto lower = static_cast<wchar_t>(std::towlower(character));
    std::mbstate_t encoder{};
    // NOLINTNEXTLINE(concurrency-mt-unsafe): as above.
    const std::size_t size = std::wcrtomb(bytes.data(), lower, &encoder);
    for (const char byte : std::string_view(bytes.data(), size)) append(byte);
  }

  void skip_invalid() {
    valid_ = false;
    inside_character_ = false;
    decoder_ = {};
    end_word();
  }

  void append(char byte) {
    if (word_.size() <= longest_word) word_ += byte;
  }

  void end_word() {
    if (word_.empty()) return;
    if (word_.size() <= longest_word && !is_digit(word_.front())) ++counts_[word_];
    word_.clear();
  }

  static bool is_digit(char c) { return c >= '0' && c <= '9'; }

  word_counts& counts_;
  std::string word_;
  std::mbstate_t decoder_{};
  bool inside_character_ = false;
  bool valid_ = true;
};

}  // namespace word_count
