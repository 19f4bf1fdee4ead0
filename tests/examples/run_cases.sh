#!/usr/bin/env bash
# Usage: run_cases.sh CASES PROGRAM
# Runs each function of the file CASES whose name starts with "it_", in an empty folder of its own.
set -uo pipefail
program=$(realpath "$2")
launcher=()

fail() {
  printf '%s\n--- stdout\n%s\n--- stderr\n%s\n' "$1" "$(<stdout)" "$(<stderr)"
  exit 1
}

# run ARGUMENT...: the program must succeed. Its output is kept in the files stdout and stderr.
run() {
  "${launcher[@]}" "$program" "$@" >stdout 2>stderr || fail "exit status $?"
}

# expect_refusal MESSAGE ARGUMENT...: the program must fail, and say why.
expect_refusal() {
  local message=$1 status=0
  shift
  "${launcher[@]}" "$program" "$@" >stdout 2>stderr || status=$?
  ((status == 1)) || fail "expected exit status 1, but got $status"
  expect_in stderr "$message"
}

# start_server ARGUMENT...: starts the program in the background, and waits until it listens. Sets
# `server`, `port`, and `output`, the descriptor of its stdout.
# shellcheck disable=SC2034  # the cases read them
start_server() {
  touch stdout
  rm -f pipe
  mkfifo pipe
  "$program" "$@" >pipe 2>stderr &
  server=$!
  trap 'jobs -p | xargs -r kill -KILL' EXIT
  exec {output}<pipe
  local line
  read -r -u "$output" line
  [[ $line == "listening on 127.0.0.1:"* ]] || fail "unexpected first line: $line"
  port=${line##*:}
}

# expect_in FILE TEXT
expect_in() {
  grep -qF -- "$2" "$1" || fail "expected in $1: $2"
}

# expect_equal ACTUAL EXPECTED
expect_equal() {
  [[ $1 == "$2" ]] || fail "expected '$2', but got '$1'"
}

# shellcheck source=/dev/null
source "$1"
cases=$(compgen -A function it_) || exit 1

scratch=$(mktemp -d)
trap 'chmod -R u+rwx "$scratch"; rm -rf "$scratch"' EXIT
failures=0
for name in $cases; do
  echo "${name//_/ }"
  # Not the left side of `||`, where bash would ignore `set -e`.
  (
    set -e
    mkdir "$scratch/$name"
    cd "$scratch/$name"
    "$name"
  )
  status=$?
  ((status == 0)) || echo "FAILED ($((++failures)))"
done
((failures == 0))
