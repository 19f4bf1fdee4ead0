// What a set of files adds up to. Nothing here is parallel.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <string_view>
#include <system_error>

#include "word_splitter.hpp"

namespace word_count {

struct tally {
  std::uint64_t files = 0;
  std::uint64_t lines = 0;
  std::uint64_t binary_files = 0;
  std::uint64_t misencoded_files = 0;
  std::uint64_t links_and_devices = 0;
  word_counts words;
  std::map<std::filesystem::path, std::error_code> unreadable;

  bool operator==(const tally&) const = default;

  void merge(tally other) {
    files += other.files;
    lines += other.lines;
    binary_files += other.binary_files;
    misencoded_files += other.misencoded_files;
    links_and_devices += other.links_and_devices;
    unreadable.merge(other.unreadable);

    if (words.size() < other.words.size()) words.swap(other.words);
    words.merge(other.words);  // takes the new words, and leaves those that both have
    for (const auto& [word, count] : other.words) words[word] += count;
  }

  /// Reads the file a block at a time, so that its size does not matter. Words are counted up to
  /// the first block with a NUL byte, which marks the file as binary.
  void add_file(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    std::string buffer(std::size_t{64} << 10, '\0');
    const auto next_block = [&] {
      file.read(buffer.data(), std::ssize(buffer));
      return std::string_view(buffer.data(), static_cast<std::size_t>(file.gcount()));
    };

    word_splitter splitter(words);
    bool binary = false;
    for (auto block = next_block(); !block.empty(); block = next_block()) {
      lines += static_cast<std::uint64_t>(std::ranges::count(block, '\n'));
      binary = binary || block.find('\0') != std::string_view::npos;
      if (!binary) splitter.read(block);
    }
    if (!file.eof()) {
      unreadable[path] = std::error_code(errno, std::generic_category());
      return;
    }

    ++files;
    if (binary) {
      ++binary_files;
    } else if (!splitter.finish()) {
      ++misencoded_files;
    }
  }
};

}  // namespace word_count
