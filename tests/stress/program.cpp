#include "stress/program.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <ostream>
#include <string>

namespace tine::test {
namespace {

/// The oracle. The operands have been evaluated already.
std::optional<value> evaluate_serially(const node& self) {
  std::vector<value> parts;
  switch (self.what->meaning) {
    case shape::leaf:
      return self.seed;
    case shape::failure:
      return std::nullopt;
    case shape::fallback:
      return self.operand(self.operand(0).expected ? 0 : 1).expected;
    case shape::wrapper:
    case shape::second:
      return self.operands.back()->expected;
    case shape::many:
      for (const auto& operand : self.operands) {
        if (!operand->expected) return std::nullopt;
        parts.push_back(*operand->expected);
      }
  }
  return digest(parts);
}

class program_maker {
 public:
  /// Each step is in it `weight` times.
  using vocabulary = std::vector<const step*>;

  explicit program_maker(std::mt19937_64& random) : random_(random) {}

  vocabulary pick_vocabulary() {
    vocabulary words(32, &plain_leaf());
    const std::size_t one_in = 1 + below(4);
    const bool may_wait = below(5) != 0;
    for (const std::span<const step> family :
         {fork_join_steps(), future_steps(), waiting_steps(), cancellation_steps(), pool_steps()}) {
      for (const step& one : family) {
        if (below(one_in) == 0 && (may_wait || !one.waits)) {
          words.insert(words.end(), one.weight, &one);
        }
      }
    }
    return words;
  }

  std::unique_ptr<node> make(std::size_t size, vocabulary words, const node* parent) {
    auto made = std::make_unique<node>();
    made->what = pick_step(words, size == 1);
    made->id = ++last_id_;
    made->seed = random_();
    made->parent = parent;
    made->waits = made->what->waits;
    if (!made->what->nests) std::erase(words, made->what);
    if (below(16) == 0) std::erase_if(words, [](const step* one) { return one->waits; });

    for (std::size_t left = count_operands(made->what->meaning, size); left != 0; --left) {
      // A wrapper's operand is smaller too, or a vocabulary of wrappers would never end.
      const std::size_t share = left == 1 ? size : 1 + below(size - left + 1);
      const bool is_wrapped = made->what->meaning == shape::wrapper;
      made->operands.push_back(make(is_wrapped ? (3 * share + 1) / 4 : share, words, made.get()));
      made->waits = made->waits || made->operands.back()->waits;
      size -= share;
    }
    made->expected = evaluate_serially(*made);
    return made;
  }

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }

  const step* pick_step(vocabulary words, bool leaf) {
    std::erase_if(words, [&](const step* one) { return (one->meaning <= shape::failure) != leaf; });
    return words.empty() ? &fork_join_steps().front() : words[below(words.size())];
  }

  std::size_t count_operands(shape meaning, std::size_t size) {
    if (meaning <= shape::failure) return 0;
    if (meaning == shape::wrapper) return 1;
    if (meaning != shape::many) return 2;
    return std::min(size, 2 + below(below(8) == 0 ? 30 : 4));
  }

  std::mt19937_64& random_;
  int last_id_ = 0;
};

}  // namespace

value digest(std::span<const value> parts) {
  return std::accumulate(parts.begin(), parts.end(), value{0}, mix);
}

std::unique_ptr<node> make_program(std::mt19937_64& random, std::size_t size) {
  program_maker maker(random);
  return maker.make(size, maker.pick_vocabulary(), nullptr);
}

void print(std::ostream& out, const node& root, std::size_t depth) {
  constexpr std::array states{"unstarted", "RUNNING", "returned", "failed", "cancelled"};
  const progress state = root.state.load(std::memory_order_relaxed);
  out << std::string(2 * depth, ' ') << '#' << root.id << ' ' << root.what->name << ": "
      << states.at(static_cast<std::size_t>(state)) << '\n';
  for (const auto& operand : root.operands) print(out, *operand, depth + 1);
}

}  // namespace tine::test
