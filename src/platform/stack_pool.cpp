#include "platform/stack_pool.hpp"

#include <sys/mman.h>

#include <atomic>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <limits>
#include <string>
#include <system_error>

#include "tine/error.hpp"

namespace tine::detail {
namespace {

/// Larger than most frames, so that they cannot step over it, and a whole number of pages anywhere.
constexpr std::size_t guard_size = std::size_t{64} << 10U;
constexpr std::size_t most_warm_stacks = 128;
constexpr int madv_guard_install = 102;  // Linux 6.13, which is newer than most headers

[[noreturn]] void throw_exhausted(const char* limit) {
  throw error("tine: no stack is left for a task that waits (" +
              std::generic_category().message(errno) + "); the limit is " + limit);
}

/// Makes any access to `guard` fault, without splitting its mapping if the kernel can.
bool install_guard(std::byte* guard) noexcept {
  // qemu-user reports success for advice that it ignores, even for advice that does not exist.
  constexpr int no_such_advice = std::numeric_limits<int>::max();
  static constinit std::atomic<bool> advice_is_heeded{false};
  if (!advice_is_heeded) advice_is_heeded = madvise(guard, guard_size, no_such_advice) != 0;
  return (advice_is_heeded && madvise(guard, guard_size, madv_guard_install) == 0) ||
         mprotect(guard, guard_size, PROT_NONE) == 0;
}

}  // namespace

/// One mapping: a row of slots, each a guard with a stack above it.
class stack_pool::slab : public list_hook, pinned {
 public:
  explicit slab(std::size_t stack_size) : list_hook{}, stride_(guard_size + stack_size) {
    void* const mapping = mmap(nullptr, slots * stride_, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED) {
      throw_exhausted("RLIMIT_AS (ulimit -v), vm.overcommit_memory or vm.max_map_count");
    }
    base_ = static_cast<std::byte*>(mapping);
    madvise(base_, slots * stride_, MADV_NOHUGEPAGE);  // or one touch could commit 2 MiB
  }

  ~slab() { munmap(base_, slots * stride_); }

  [[nodiscard]] bool is_full() const noexcept { return std::popcount(taken_) == slots; }
  [[nodiscard]] bool is_unused() const noexcept { return taken_ == 0; }

  stack take() {
    const auto slot = static_cast<std::size_t>(std::countr_one(taken_));
    std::byte* const guard = base_ + slot * stride_;
    if (slot == guarded_) {
      if (!install_guard(guard)) throw_exhausted("vm.max_map_count");
      ++guarded_;
    }
    taken_ |= std::uint32_t{1} << slot;
    return {.low = guard + guard_size, .size = stride_ - guard_size, .source = this};
  }

  void give_back(const stack& used) noexcept {
    taken_ &= ~(std::uint32_t{1} << (static_cast<std::size_t>(used.low - base_) / stride_));
  }

 private:
  static constexpr int slots = 32;

  std::size_t stride_;
  std::byte* base_;
  std::uint32_t taken_ = 0;  // a bit per slot
  std::size_t guarded_ = 0;  // the lowest free slot is always taken, so these form a prefix
};

stack_pool::stack_pool(std::size_t stack_size) noexcept
    : stack_size_((stack_size + guard_size - 1) / guard_size * guard_size) {}

stack_pool::~stack_pool() {
  trim(0);
  delete with_room_.pop_front();  // one can be left, if its first guard could not be installed
}

stack_pool::stack stack_pool::take() noexcept {
  const stack spare = warm_.back();
  warm_.pop_back();
  return spare;
}

void stack_pool::give_back(stack used) noexcept {
  if (warm_.size() < most_warm_stacks) {
    warm_.push_back(used);  // `add_spare` made the room
  } else {
    discard(used);
  }
}

void stack_pool::trim(std::size_t keep) noexcept {
  while (warm_.size() > keep) discard(take());
}

void stack_pool::add_spare() {
  const int saved = errno;
  warm_.reserve(most_warm_stacks);
  if (with_room_.empty()) with_room_.push_front(*new slab(stack_size_));
  slab& source = *with_room_.front();
  warm_.push_back(source.take());
  if (source.is_full()) intrusive_list<slab>::erase(source);
  errno = saved;
}

void stack_pool::discard(stack used) noexcept {
  slab& source = *used.source;
  if (source.is_full()) with_room_.push_back(source);
  source.give_back(used);
  if (source.is_unused()) {
    intrusive_list<slab>::erase(source);
    delete &source;
  } else {
    madvise(used.low, used.size, MADV_DONTNEED);
  }
}

}  // namespace tine::detail
