#include "recursive/uts.hpp"

#include <arpa/inet.h>

// OpenSSL 3 deprecates the calls below, but their replacements allocate and share counters.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace bench::uts {
namespace {

// A message this short is one block, once padded as FIPS 180-4 says.
template <std::size_t Words>
std::array<std::uint32_t, 5> sha1(const std::array<std::uint32_t, Words>& message) {
  std::array<std::uint32_t, 16> block{};
  for (std::size_t i = 0; i < Words; ++i) block[i] = htonl(message[i]);
  block[Words] = htonl(1U << 31U);
  block.back() = htonl(Words * 32);

  SHA_CTX state;
  SHA1_Init(&state);
  SHA1_Transform(&state, reinterpret_cast<const unsigned char*>(block.data()));
  return {state.h0, state.h1, state.h2, state.h3, state.h4};
}

double uniform(const node& from) { return (from.digest.back() & 0x7fff'ffffU) / 0x1p31; }

int geometric_children(const node& parent) {
  constexpr double mean = 4;
  if (parent.depth == 10) return 0;
  const double count = std::log(1 - uniform(parent)) / std::log(1 - 1 / (1 + mean));
  return std::min(100, static_cast<int>(count));
}

int binomial_children(const node& parent) {
  if (parent.depth == 0) return 2'000;
  return uniform(parent) < 0.124875 ? 8 : 0;
}

}  // namespace

node node::root(std::uint32_t seed) { return {.digest = sha1<5>({0, 0, 0, 0, seed}), .depth = 0}; }

node node::child(int index) const {
  const auto [a, b, c, d, e] = digest;
  return {.digest = sha1<6>({a, b, c, d, e, static_cast<std::uint32_t>(index)}),
          .depth = depth + 1};
}

const tree t1{.seed = 19, .children_of = geometric_children, .published_size = 4'130'071};
const tree t3{.seed = 42, .children_of = binomial_children, .published_size = 4'112'897};

}  // namespace bench::uts
