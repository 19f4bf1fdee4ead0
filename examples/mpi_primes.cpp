// tine under MPI: the ranks share out a sieve's segments, and each runs its own on a pool that fits
// the processors it is bound to.

#include <mpi.h>
#include <sched.h>

#include <tine/tine.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iostream>
#include <string_view>
#include <vector>

#include "command_line.hpp"

namespace {

constexpr std::uint64_t segment_length = std::uint64_t{1} << 16U;

/// The primes in [first, last). `divisors` has every prime up to the root of `last`, or is empty if
/// `first` is 0, in which case they are found on the way.
std::vector<std::uint64_t> sieve(std::uint64_t first, std::uint64_t last,
                                 const std::vector<std::uint64_t>& divisors) {
  std::vector<char> is_composite(last - first);
  const auto strike_multiples = [&](std::uint64_t prime) {
    const std::uint64_t start = std::max(prime, (first + prime - 1) / prime) * prime;
    for (std::uint64_t n = start; n < last; n += prime) is_composite[n - first] = 1;
  };
  std::ranges::for_each(divisors, strike_multiples);
  std::vector<std::uint64_t> primes;
  for (std::uint64_t n = std::max<std::uint64_t>(first, 2); n < last; ++n) {
    if (is_composite[n - first] != 0) continue;
    primes.push_back(n);
    if (divisors.empty()) strike_multiples(n);
  }
  return primes;
}

/// The most ranks on this machine that may run on any one of this rank's processors: 1 if the
/// launcher has bound each to its own.
std::size_t ranks_sharing_processors() {
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  std::array<int, CPU_SETSIZE> users{};
  for (std::size_t cpu = 0; cpu < users.size(); ++cpu) users[cpu] = CPU_ISSET(cpu, &own) ? 1 : 0;

  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Allreduce(MPI_IN_PLACE, users.data(), CPU_SETSIZE, MPI_INT, MPI_SUM, machine);
  MPI_Comm_free(&machine);

  int most = 1;
  for (std::size_t cpu = 0; cpu < users.size(); ++cpu) {
    if (CPU_ISSET(cpu, &own)) most = std::max(most, users[cpu]);
  }
  return static_cast<std::size_t>(most);
}

/// Counts in every `ranks`th segment, starting with number `rank`.
std::uint64_t count_own_primes(std::uint64_t limit, std::uint64_t rank, std::uint64_t ranks) {
  const std::vector<std::uint64_t> divisors = sieve(0, segment_length, {});
  const std::uint64_t segments = (limit + segment_length - 1) / segment_length;
  const auto primes_in = [&](std::uint64_t turn) -> std::uint64_t {
    const std::uint64_t first = (turn * ranks + rank) * segment_length;
    return sieve(first, std::min(first + segment_length, limit), divisors).size();
  };
  const std::uint64_t turns = (segments + ranks - 1 - rank) / ranks;
  return tine::parallel_reduce(0U, turns, std::uint64_t{0}, primes_in, std::plus());
}

struct report {
  std::uint64_t workers;
  std::uint64_t primes;
};

void run(std::string_view argument) {
  const std::uint64_t limit = example::parse_count(argument, 4'000'000'000);

  int threading = 0;  // funnelled: only this thread calls MPI, never a task
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  tine::pool pool(
      std::max<std::size_t>(1, tine::default_worker_count() / ranks_sharing_processors()));
  const auto count = [&] {
    return count_own_primes(limit, static_cast<unsigned>(rank), static_cast<unsigned>(ranks));
  };
  const report own{.workers = pool.size(), .primes = pool.run(count)};

  std::vector<report> all(static_cast<std::size_t>(ranks));
  MPI_Gather(&own, 2, MPI_UINT64_T, all.data(), 2, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  MPI_Finalize();
  if (rank != 0) return;

  std::uint64_t total = 0;
  for (std::size_t from = 0; from < all.size(); ++from) {
    std::cout << "rank " << from << ": workers " << all[from].workers << ", primes "
              << all[from].primes << '\n';
    total += all[from].primes;
  }
  std::cout << "primes below " << limit << ": " << total << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_main(argc, argv,
                           {.usage = "Usage: mpirun -n RANKS mpi_primes [LIMIT]\n"
                                     "Counts the primes below LIMIT, with a pool in each rank.\n",
                            .default_argument = "1000000000",
                            .run = run});
}
