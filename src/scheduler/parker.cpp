#include "scheduler/parker.hpp"

#include <mutex>
#include <utility>

#include "platform/process.hpp"
#include "platform/thread.hpp"
#include "tine/platform/spin_lock.hpp"

namespace tine::detail {
namespace {

struct alignas(cache_line) parker_record {
  parker spot;
  parker_record* next_spare = nullptr;
};

constinit spin_lock spares_lock;
constinit parker_record* spares = nullptr;
[[gnu::tls_model("initial-exec")]] constinit thread_local parker_record* own_record = nullptr;

const fork_hook free_the_spares([] {
  if (!spares_lock.try_lock()) spares = nullptr;  // the list is half changed
  spares_lock.unlock();
});

void give_back(void* /*record*/) noexcept {
  const std::scoped_lock held(spares_lock);
  own_record->next_spare = spares;
  spares = std::exchange(own_record, nullptr);
}

parker_record* take_spare() noexcept {
  const std::scoped_lock held(spares_lock);
  return spares == nullptr ? nullptr : std::exchange(spares, spares->next_spare);
}

}  // namespace

parker& this_parker() {
  if (own_record == nullptr) [[unlikely]] {
    own_record = take_spare();
    if (own_record == nullptr) own_record = new parker_record;
    static constinit exit_hook recycler(give_back);
    recycler.request(own_record);
  }
  return own_record->spot;
}

bool is_this_parker(const parker& other) noexcept {
  return own_record != nullptr && &own_record->spot == &other;
}

}  // namespace tine::detail
