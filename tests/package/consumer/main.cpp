// A program outside tine's build. It uses both the inline fork path and the compiled library.

#include <tine/tine.hpp>

#include <cstdlib>

namespace {

int fib(int n) {
  if (n < 2) return n;
  const auto [a, b] = tine::join([n] { return fib(n - 1); }, [n] { return fib(n - 2); });
  return a + b;
}

}  // namespace

int main() {
  tine::pool pool(2);
  return pool.submit(fib, 20).get() == 6765 ? EXIT_SUCCESS : EXIT_FAILURE;
}
