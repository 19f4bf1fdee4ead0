#pragma once

#include <cstddef>

#include "tine/export.hpp"

namespace tine::detail {

/// A base for small objects that pass through a queue. Each thread cuts them in sequence from a
/// strip of memory, so that even a long queue is cheap to make, to walk and to free.
///
/// Any thread may delete one. A strip is freed with its last object, so none should stay for long.
struct strip_allocated {
  static constexpr std::size_t largest = 512;
  static constexpr std::size_t alignment = alignof(void*);

  [[nodiscard]] TINE_API static void* operator new(std::size_t size);
  TINE_API static void operator delete(void* memory) noexcept;
};

}  // namespace tine::detail
