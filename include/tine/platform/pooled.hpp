#pragma once

#include <cstddef>
#include <new>

#include "tine/export.hpp"

namespace tine::detail {

[[nodiscard]] TINE_API void* allocate_block(std::size_t size);
TINE_API void free_block(void* block, std::size_t size) noexcept;

/// A base for small, short-lived objects: their memory comes from a bounded per-thread cache.
/// Any thread may delete one.
struct pooled {
  // NOLINTNEXTLINE(misc-new-delete-overloads): an unsized `delete` would hide the sized one
  static void* operator new(std::size_t size) { return allocate_block(size); }
  static void operator delete(void* block, std::size_t size) noexcept { free_block(block, size); }

  static void* operator new(std::size_t size, std::align_val_t alignment) {
    return ::operator new(size, alignment);
  }
  static void operator delete(void* block, std::align_val_t alignment) noexcept {
    ::operator delete(block, alignment);
  }
};

}  // namespace tine::detail
