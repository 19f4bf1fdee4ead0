# shellcheck shell=bash disable=SC2034  # `launcher` is for run_cases.sh.

if [[ $("$MPIEXEC" --version 2>&1) != *@(Open MPI|OpenRTE)* ]]; then
  echo "Skipped: these cases pass Open MPI's options, and '$MPIEXEC' is not its launcher."
  exit 77
fi
unset TINE_WORKERS

# on_ranks COUNT OPTION...: what is run next stays on this machine, on shared memory and loopback.
on_ranks() {
  launcher=(env HWLOC_COMPONENTS=-gl "$MPIEXEC" -n "$1" --host "localhost:$1" --mca plm isolated
    --mca pml ob1 --mca btl "self,vader" --mca oob_tcp_if_include lo "${@:2}")
  ((EUID != 0)) || launcher+=(--allow-run-as-root)
}

it_shares_the_work_among_ranks_and_the_processors_among_their_pools() {
  on_ranks 3 --bind-to none -x TINE_WORKERS=6
  run 1000000
  expect_in stdout "primes below 1000000: 78498"
  expect_equal "$(grep -c '^rank [012]: workers 2, primes [1-9]' stdout)" 3
}

it_gives_one_worker_to_a_rank_that_is_bound_to_one_processor() {
  on_ranks 1 --bind-to hwthread
  run 100
  expect_in stdout "rank 0: workers 1, primes 25"
}

it_copes_with_more_ranks_than_work() {
  on_ranks 2 --bind-to none -x TINE_WORKERS=1
  run 3
  expect_in stdout "rank 1: workers 1, primes 0"
  expect_in stdout "primes below 3: 1"
}

it_refuses_a_limit_that_is_no_number() {
  expect_refusal "expected a number from 1 to 4000000000" many
}
