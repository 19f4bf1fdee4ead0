#include "plugin.hpp"

#include <chrono>
#include <cstdlib>
#include <string>

#include <tine/tine.hpp>

#include "support/rendezvous.hpp"

namespace {

long sum_on_two_threads() {
  static tine::pool pair(2);
  const auto [a, b] = pair.run([] {
    return tine::test::join_with_theft([] { return 1L; },
                                       [] { return tine::async([] { return 2L; }).get(); });
  });
  return a + b;
}

const struct static_user {
  long sum = sum_on_two_threads();
  ~static_user() {
    if (sum_on_two_threads() != sum) std::abort();
  }
} at_load_and_unload;

void start_task(sem_t& go, sem_t& done) {
  tine::default_pool().post([&] {
    tine::blocking([&] { sem_wait(&go); });
    tine::this_task::sleep_for(std::chrono::milliseconds(1));
    sem_post(&done);
  });
}

void* own_pool() {
  static tine::pool own(2);
  return &own;
}

const char* use_pool(void* address) {
  const auto is_current = [address] { return &tine::current_pool() == address; };
  const auto in_both_branches = [&] { return tine::test::join_with_theft(is_current, is_current); };
  try {
    const auto [kept, stolen] = static_cast<tine::pool*>(address)->submit(in_both_branches).get();
    return kept && stolen ? "one runtime" : "the task ran in another pool";
  } catch (const tine::error& refusal) {
    static std::string message;
    return message.assign(refusal.what()).c_str();
  }
}

const plugin_functions functions{.sum_at_load = [] { return at_load_and_unload.sum; },
                                 .start_task = start_task,
                                 .own_pool = own_pool,
                                 .use_pool = use_pool,
                                 .default_pool = []() -> void* { return &tine::default_pool(); }};

}  // namespace

extern "C" [[gnu::visibility("default")]] const plugin_functions* plugin() { return &functions; }
