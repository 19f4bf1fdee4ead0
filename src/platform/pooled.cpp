#include "tine/platform/pooled.hpp"

#include <array>
#include <cstdint>

#include "platform/sanitizers.hpp"
#include "platform/thread.hpp"

namespace tine::detail {
namespace {

constexpr std::size_t granule = 64;
constexpr std::size_t size_classes = TINE_ASAN ? 0 : 8;  // reuse would hide a use after free
constexpr std::uint16_t blocks_per_class = 256;

struct spare_block {
  spare_block* next;
};

/// A thread's spare blocks. `room` is zero until the thread has arranged to free them at its exit.
struct block_cache {
  std::array<spare_block*, size_classes> spare{};
  std::array<std::uint16_t, size_classes> room{};
  bool opened = false;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local block_cache cache;

std::size_t class_of(std::size_t size) noexcept { return (size - 1) / granule; }

void close_cache(void* /*unused*/) noexcept {
  cache.room.fill(0);
  for (spare_block*& first : cache.spare) {
    while (spare_block* const block = first) {
      first = block->next;
      ::operator delete(block);
    }
  }
}

[[gnu::noinline]] void free_uncached(void* block) noexcept {
  ::operator delete(block);
  if (cache.opened) return;
  cache.opened = true;
  static const exit_hook closer(close_cache);
  if (closer.request(&cache)) cache.room.fill(blocks_per_class);
}

}  // namespace

void* allocate_block(std::size_t size) {
  const std::size_t index = class_of(size);
  if (index >= cache.spare.size()) return ::operator new(size);
  spare_block* const block = cache.spare[index];
  if (block == nullptr) return ::operator new((index + 1) * granule);
  cache.spare[index] = block->next;
  ++cache.room[index];
  return block;
}

void free_block(void* block, std::size_t size) noexcept {
  const std::size_t index = class_of(size);
  if (index >= cache.spare.size() || cache.room[index] == 0) {
    free_uncached(block);
    return;
  }
  --cache.room[index];
  cache.spare[index] = ::new (block) spare_block{cache.spare[index]};
}

}  // namespace tine::detail
