# shellcheck shell=bash disable=SC2016  # The dollars in single quotes are awk's.
# A line of the log is: TIME ms request NAME WHAT...

# With a timeout that never comes, no outcome depends on the machine's speed.
simulate() { run --time-scale 0.01 --timeout 1e9 "$@"; }

# row SERVERS STRATEGY: prints that row's counts, without its latencies.
row() { awk -v n="$1" -v name="$2" '$1 == n && $2 == name' stdout | tr -s ' ' | cut -d' ' -f4-6,11-; }

lines_with() { grep -c -- "$1" stdout || true; }

# expect_of_log MESSAGE PROGRAM: the awk PROGRAM prints nothing.
expect_of_log() {
  local found
  found=$(awk "$2" stdout)
  [[ -z $found ]] || fail "$1: $found"
}

expect_each_attempt_on_a_new_server() {
  expect_of_log "tried twice on one server" '/goes to/ && seen[$4, $NF]++'
}

it_logs_fifty_requests_and_compares_six_strategies_on_three_sizes() {
  run --time-scale 0.01
  expect_equal "$(lines_with arrives) $(lines_with 'is answered')" "50 50"
  expect_of_log "answered twice" '/is answered/ && seen[$4]++'
  local servers strategy counts
  for servers in 1 3 5; do
    for strategy in first-idle round-robin random least-loaded weighted priority; do
      read -ra counts <<<"$(row "$servers" "$strategy")"
      expect_equal "$((counts[0] + counts[1])) ${#counts[@]}" "50 $((3 + servers))"
    done
  done
  expect_in stdout "In all 18 runs, each of the 50 requests was answered exactly once."
}

it_shares_requests_evenly_in_turn_or_by_weight() {
  simulate --clients 12 --servers 4 --failure-rate 0
  expect_equal "$(row 3 round-robin)" "60 0 0 20 20 20"
  expect_equal "$(row 4 round-robin)" "60 0 0 15 15 15 15"
  expect_equal "$(row 3 weighted)" "60 0 0 30 20 10"
  [[ $(row 3 random) =~ ^60\ 0\ 0(\ [1-9][0-9]*){3}$ ]] || fail "random left a server out"
}

it_gives_an_idle_server_one_request_at_a_time() {
  simulate --clients 40 --requests 2 --strategy first-idle --failure-rate 0
  expect_of_log "sent to a busy server" '/goes to/ && load[$NF]++; /answered by/ { load[$9]-- }'
}

it_picks_the_least_loaded_server() {
  simulate --clients 40 --requests 2 --strategy least-loaded --failure-rate 0
  expect_of_log "another had less" '
    /goes to/ { for (s = 1; s <= 3; s++) if (load[s] + 0 < load[$NF]) print; load[$NF]++ }
    /answered by/ { load[$9]-- }'
}

it_lets_urgent_requests_go_first() {
  simulate --clients 60 --requests 1 --servers 1 --strategy priority --failure-rate 0
  expect_of_log "went before an urgent request" '
    /arrives.*urgent/ { urgent[$4] = 1; waiting++ }
    /goes to/ { if ($4 in urgent) waiting--; else if (waiting) print }'
}

it_moves_a_failed_request_to_another_server_under_every_strategy() {
  local strategy
  for strategy in first-idle round-robin random least-loaded weighted priority; do
    simulate --requests 2 --strategy "$strategy" --failure-rate 0.5
    expect_in stdout "failed on server"
    expect_each_attempt_on_a_new_server
  done
}

it_answers_with_errors_when_every_attempt_fails() {
  simulate --failure-rate 1
  expect_equal "$(lines_with 'failed on') $(lines_with 'answered with an error')" "150 50"
  expect_equal "$(row 1 random), $(row 3 first-idle)" "0 50 100 0, 0 50 100 0 0 0"
  expect_each_attempt_on_a_new_server
  expect_in stdout "answered exactly once"
}

it_moves_a_request_that_times_out_even_with_more_attempts_than_servers() {
  run --time-scale 0.01 --timeout 0 --attempts 5 --servers 2
  expect_equal "$(lines_with 'timed out on') $(row 2 first-idle)" "250 0 50 200 0 0"
  expect_of_log "stayed on its server" '/goes to/ { if (last[$4] == $NF) print; last[$4] = $NF }'
}

it_shares_the_servers_among_several_managers() {
  simulate --managers 2 --clients 6 --requests 2 --failure-rate 0
  expect_equal "$(row 3 weighted)" "12 0 0 6 4 2"
  simulate --managers 3 --clients 1 --requests 1
  expect_in stdout "each of the 1 requests was answered exactly once"
}

it_makes_the_same_requests_from_the_same_seed() {
  requests_of() { simulate --requests 2 --seed "$1" && grep -o 'request .* arrives.*' stdout | sort; }
  expect_equal "$(requests_of 7)" "$(requests_of 7)"
  [[ $(requests_of 7) != "$(requests_of 8)" ]] || fail "the seed has no effect"
}

it_refuses_bad_flags() {
  expect_refusal "--clients must be from 1 to 500, but is 0" --clients 0
  expect_refusal "--servers must be from 1 to 100, but is -3" --servers=-3
  expect_refusal "--failure-rate must be from 0 to 1, but is 1.5" --failure-rate 1.5
  expect_refusal "--failure-rate must be from 0 to 1, but is nan" --failure-rate nan
  expect_refusal "--time-scale must be from 0.001 to 100" --time-scale 0
  expect_refusal "('many') for option '--requests' is invalid" --requests many
  expect_refusal "--strategy must be one of first-idle, round-robin," --strategy best
  expect_refusal "unrecognised option '--colour'" --colour
  expect_refusal "'--seed' is missing" --seed
  expect_refusal "too many positional options" 12
  expect_equal "$(<stdout)" ""
  run --help
  expect_in stdout "--clients arg (=10)"
}
