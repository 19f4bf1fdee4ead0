#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include <tine/tine.hpp>

#include "support/pool_test.hpp"
#include "support/seed.hpp"

namespace tine::test {
namespace {

using namespace std::chrono_literals;

/// Two channels, and parties that use them in every way at random. Each item must end up in exactly
/// one place: with a receiver, in a channel, or still with its sender.
class market {
 public:
  explicit market(std::mt19937_64& random)
      : lines_{channel<item>(static_cast<int>(random() % 3)),
               channel<item>(static_cast<int>(random() % 3))} {}

  void sell(std::uint64_t seed) {
    std::mt19937_64 random(seed);
    for (std::size_t id = next_id_++; id < fates_.size(); id = next_id_++) {
      item offer = std::make_unique<std::size_t>(id);
      try {
        const bool sent = send_somehow(offer, random);
        EXPECT_EQ(sent, offer == nullptr);
      } catch (const cancelled&) {
        record(std::move(offer));
        throw;
      }
      if (offer) record(std::move(offer));
    }
  }

  void buy(std::uint64_t seed) {
    std::mt19937_64 random(seed);
    while (!lines_[0].is_closed() || !lines_[1].is_closed()) {
      if (std::optional<item> bought = receive_somehow(random)) record(std::move(*bought));
      if (random() % 8 == 0) this_task::yield();
    }
  }

  void close(std::size_t line) { lines_.at(line).close(); }

  /// For when the lines are closed and the parties have ended.
  [[nodiscard]] bool every_item_has_one_fate() {
    for (channel<item>& line : lines_) {
      for (item& left : line) record(std::move(left));
    }
    const auto made = static_cast<std::ptrdiff_t>(std::min(next_id_.load(), fates_.size()));
    return std::count(fates_.begin(), fates_.end(), 1) == made;
  }

 private:
  using item = std::unique_ptr<std::size_t>;

  bool send_somehow(item& offer, std::mt19937_64& random) {
    channel<item>& line = lines_.at(random() % 2);
    const auto patience = random() % 100 * 1us;
    bool sent = false;
    const auto note = [&](bool done) { sent = done; };
    switch (random() % 4) {
      case 0:
        return line.send(std::move(offer));
      case 1:
        return line.try_send(std::move(offer)) == channel_status::ok;
      case 2:
        return line.send_for(std::move(offer), patience) == channel_status::ok;
      default:
        select_for(patience, on_send(lines_[0], std::move(offer), note),
                   on_send(lines_[1], std::move(offer), note));
        return sent;
    }
  }

  std::optional<item> receive_somehow(std::mt19937_64& random) {
    channel<item>& line = lines_.at(random() % 2);
    const auto patience = random() % 100 * 1us;
    std::optional<item> bought;
    const auto keep = [&](std::optional<item> received) { bought = std::move(received); };
    switch (random() % 4) {
      case 0:
        return line.receive();
      case 1:
        return line.try_receive().value;
      case 2:
        return line.receive_for(patience).value;
      default:
        select_for(patience, on_receive(lines_[1], keep), on_receive(lines_[0], keep));
        return bought;
    }
  }

  void record(item found) {
    ASSERT_NE(found, nullptr);
    fates_.at(*found).fetch_add(1, std::memory_order_relaxed);
  }

  std::array<channel<item>, 2> lines_;
  std::atomic<std::size_t> next_id_ = 0;
  std::array<std::atomic<int>, 1000> fates_{};
};

TINE_POOL_SUITE(channel_race_test);

TEST_P(channel_race_test, timeouts_transfers_cancellations_and_closes_lose_and_double_nothing) {
  std::mt19937_64 random(announce_seed());
  for (int round = 0; round < 40; ++round) {
    market shared(random);
    std::vector<future<void>> parties;
    for (int i = 0; i < 4; ++i) {
      parties.push_back(pool().submit(&market::sell, &shared, random()));
      parties.push_back(pool().submit(&market::buy, &shared, random()));
    }
    std::array<std::size_t, 6> blows{0, 1, 2, 3, 4, 5};
    std::ranges::shuffle(blows, random);
    for (const std::size_t blow : blows) {
      this_task::sleep_for(random() % 200 * 1us);
      blow < 2 ? shared.close(blow) : parties.at(random() % parties.size()).cancel();
    }
    pool().wait_idle();
    ASSERT_TRUE(shared.every_item_has_one_fate()) << "in round " << round;
  }
}

}  // namespace
}  // namespace tine::test
