#include "tine/platform/strip_allocated.hpp"

#include <array>
#include <atomic>
#include <new>
#include <utility>

#include "platform/prefetch.hpp"
#include "platform/sanitizers.hpp"
#include "platform/thread.hpp"

namespace tine::detail {
namespace {

struct strip {
  static constexpr std::size_t capacity = std::size_t{16} << 10U;

  /// Whoever lets go of the last share frees the strip.
  void release(std::size_t count) noexcept {
    if (shares.fetch_sub(count, std::memory_order_acq_rel) == count) delete this;
  }

  /// Each object has one. Its maker holds the rest, and so need not touch this while it cuts.
  std::atomic<std::size_t> shares{capacity};
  std::array<std::byte, capacity> bytes;
};

/// Precedes each object.
struct strip_label {
  strip* home;  ///< Null if the object has an allocation of its own.
};

/// A thread's place in its present strip.
class cutter {
 public:
  [[nodiscard]] strip_label* cut(std::size_t size) {
    if (size > strip::capacity - used_ && !start_strip())
      return ::new (::operator new(size)) strip_label{nullptr};
    std::byte* const place = &present_->bytes[std::exchange(used_, used_ + size)];
    --shares_;
    if (used_ + lookahead < strip::capacity) prefetch_for_writing(place + lookahead, size);
    return ::new (place) strip_label{present_};
  }

 private:
  static constexpr std::size_t lookahead = 512;

  [[gnu::noinline]] bool start_strip() {
    if (TINE_ASAN) return false;  // a strip would hide a use after free
    static constinit exit_hook closer([](void* own) { static_cast<cutter*>(own)->end_strip(); });
    if (present_ == nullptr && !closer.request(this)) return false;
    end_strip();
    present_ = new strip;
    used_ = 0;
    shares_ = strip::capacity;
    return true;
  }

  void end_strip() noexcept {
    used_ = strip::capacity;
    if (present_ != nullptr) std::exchange(present_, nullptr)->release(shares_);
  }

  strip* present_ = nullptr;
  std::size_t used_ = strip::capacity;
  std::size_t shares_ = 0;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local cutter own_cutter;

}  // namespace

void* strip_allocated::operator new(std::size_t size) {
  const std::size_t rounded = (size + alignment - 1) / alignment * alignment;
  return own_cutter.cut(sizeof(strip_label) + rounded) + 1;
}

void strip_allocated::operator delete(void* memory) noexcept {
  strip_label* const label = static_cast<strip_label*>(memory) - 1;
  label->home != nullptr ? label->home->release(1) : ::operator delete(label);
}

}  // namespace tine::detail
