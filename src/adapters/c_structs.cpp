#include "adapters/c_structs.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace tine::detail {
namespace {

// A field added in what used to be padding would be rubbish in older programs.
static_assert(std::has_unique_object_representations_v<tine_pool_options>);
static_assert(std::has_unique_object_representations_v<tine_stats>);

/// The `struct_size` at the start of `object`. Its bounds catch most structs that were never set.
std::size_t size_of_c_struct(const void* object, const char* initialiser) {
  constexpr std::size_t largest = 4096;
  std::size_t size = 0;
  std::memcpy(&size, object, sizeof size);
  if (size == 0 || size > largest || size % sizeof size != 0) {
    throw std::invalid_argument("tine: struct_size is " + std::to_string(size) +
                                "; start the struct from " + initialiser);
  }
  return size;
}

tine_pool_options in_this_version(const void* given) {
  const std::span bytes(static_cast<const std::byte*>(given),
                        size_of_c_struct(given, "TINE_POOL_OPTIONS_INIT"));
  tine_pool_options known{};
  const std::size_t common = std::min(bytes.size(), sizeof known);
  std::memcpy(&known, given, common);

  constexpr std::uint64_t all_flags =
      TINE_REJECT_WHEN_FULL | TINE_PIN_WORKERS | TINE_KEEP_SIGNAL_MASK;
  const auto is_set = [](std::byte value) { return value != std::byte{0}; };
  if ((known.flags & ~all_flags) != 0 || std::ranges::any_of(bytes.subspan(common), is_set)) {
    throw std::invalid_argument("tine: the options set a field or a flag that this version lacks");
  }
  return known;
}

}  // namespace

pool_options read_c_options(const tine_pool_options* given) {
  if (given == nullptr) return {};
  const tine_pool_options known = in_this_version(given);
  pool_options options{.workers = known.workers, .queue_capacity = known.queue_capacity};
  if (known.stack_size != 0) options.stack_size = known.stack_size;
  if (known.name != nullptr) options.name = known.name;
  if ((known.flags & TINE_REJECT_WHEN_FULL) != 0) options.on_full = overflow_policy::reject;
  options.pin_workers = (known.flags & TINE_PIN_WORKERS) != 0;
  options.block_signals = (known.flags & TINE_KEEP_SIGNAL_MASK) == 0;
  return options;
}

void write_c_stats(const pool_stats& stats, tine_stats* out) {
  const tine_stats known{.struct_size = size_of_c_struct(out, "TINE_STATS_INIT"),
                         .submitted = stats.submitted,
                         .completed = stats.completed,
                         .failed = stats.failed,
                         .rejected = stats.rejected,
                         .discarded = stats.discarded,
                         .cancelled = stats.cancelled,
                         .timed_out = stats.timed_out,
                         .queued = stats.queued,
                         .workers = stats.workers,
                         .active = stats.active,
                         .suspended = stats.suspended,
                         .steals = stats.steals};
  std::memset(out, 0, known.struct_size);
  std::memcpy(out, &known, std::min(known.struct_size, sizeof known));
}

}  // namespace tine::detail
