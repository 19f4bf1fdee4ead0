// Walks a directory tree and counts what is in it, by plain loops or by tine::parallel_fold.
#pragma once

#include <tine/tine.hpp>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <iterator>
#include <utility>
#include <vector>

#include "tally.hpp"

namespace word_count {

namespace fs = std::filesystem;

enum class mode { serial, parallel };

/// Calls `add(result, path)` for every path. This is all that differs between the two modes.
template <class Result>
Result fold(mode how, const std::vector<fs::path>& paths,
            std::invocable<Result&, const fs::path&> auto add) {
  const auto add_range = [&](Result& result, std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) add(result, paths[i]);
  };
  if (how == mode::serial) {
    Result result;
    add_range(result, 0, paths.size());
    return result;
  }

  // Merging two vocabularies is costly, so make only enough parts to balance the load.
  const std::size_t parts = 16 * tine::current_pool().size();
  return tine::parallel_fold(
      std::size_t{0}, paths.size(), [] { return Result(); }, add_range,
      [](Result& left, Result&& right) { left.merge(std::move(right)); },
      tine::grain{paths.size() / parts + 1});
}

/// The regular files of a tree, and a tally of everything else in it.
struct listing {
  std::vector<fs::path> files;
  tally skipped;

  void merge(listing other) {
    std::ranges::move(other.files, std::back_inserter(files));
    skipped.merge(std::move(other.skipped));
  }
};

/// Follows no link, so no cycle can trap it, and opens no pipe or device, so none can block it.
inline listing list_tree(mode how, const fs::path& directory) {
  listing found;
  std::vector<fs::path> subdirectories;
  try {
    for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
      if (entry.is_symlink() || entry.is_other()) {
        ++found.skipped.links_and_devices;
      } else {
        (entry.is_directory() ? subdirectories : found.files).push_back(entry.path());
      }
    }
  } catch (const fs::filesystem_error& error) {
    found.skipped.unreadable[directory] = error.code();
  }

  found.merge(fold<listing>(how, subdirectories, [how](listing& result, const fs::path& path) {
    result.merge(list_tree(how, path));
  }));
  return found;
}

inline tally count_tree(mode how, const fs::path& directory) {
  listing found = list_tree(how, directory);
  auto total = fold<tally>(how, found.files,
                           [](tally& result, const fs::path& path) { result.add_file(path); });
  total.merge(std::move(found.skipped));
  return total;
}

}  // namespace word_count
