#include "stress/pauses.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <thread>

#include "stress/mix.hpp"

namespace tine::test {
namespace {

// All accesses are relaxed, to hide no race from ThreadSanitizer.
constinit std::atomic<unsigned> pause_rarity{0};
constinit std::atomic<std::uint64_t> pause_count{0};

class pauser {
 public:
  void arrive_at(std::uintptr_t place) noexcept {
    if (busy_) return;  // the atomic operations below come here too
    busy_ = true;
    if (is_due(place)) pause();
    busy_ = false;
  }

 private:
  std::uint64_t draw(std::uint64_t bound) noexcept {
    random_ = mix(random_, reinterpret_cast<std::uintptr_t>(this));
    return random_ % bound;
  }

  bool is_due(std::uintptr_t place) noexcept {
    const std::uint64_t rarity = pause_rarity.load(std::memory_order_relaxed);
    if (rarity == 0) return false;
    const unsigned earlier = visits_[place % visits_.size()]++;  // which wraps, and so starts again
    return draw(rarity * (1 + earlier / 4)) == 0;
  }

  /// Spins while another core gets a few steps further, or lets whole operations go by.
  void pause() noexcept {
    const int saved = errno;
    random_ += pause_count.fetch_add(1, std::memory_order_relaxed);
    const std::uint64_t kind = draw(4);
    if (kind == 0) {
      std::this_thread::sleep_for(std::chrono::microseconds(1U << draw(10)));
    } else if (kind == 1) {
      std::this_thread::yield();
    } else {
      const auto end = std::chrono::steady_clock::now() + std::chrono::nanoseconds(64U << draw(8));
      while (std::chrono::steady_clock::now() < end) {
      }
    }
    errno = saved;
  }

  std::array<std::uint8_t, 8191> visits_{};
  std::uint64_t random_ = 0;
  bool busy_ = false;
};

constinit thread_local pauser own_pauser;

}  // namespace

[[gnu::noinline]] void maybe_pause() noexcept {
  own_pauser.arrive_at(reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)));
}

void set_pause_rarity(unsigned rarity) noexcept {
  pause_rarity.store(rarity, std::memory_order_relaxed);
}

std::uint64_t pauses_so_far() noexcept { return pause_count.load(std::memory_order_relaxed); }

}  // namespace tine::test
