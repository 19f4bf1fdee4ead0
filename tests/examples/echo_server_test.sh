# shellcheck shell=bash disable=SC2154  # run_cases.sh sets `server`, `port` and `output`.

# stop_server SIGNAL
stop_server() {
  kill "-$1" "$server"
  trap - EXIT
  wait "$server" || fail "exit status $?"
  expect_equal "$(cat <&"$output")" stopped
}

# expect_echo DESCRIPTOR TEXT
expect_echo() {
  local line
  echo "$2" >&"$1"
  read -r -u "$1" line
  expect_equal "$line" "$2"
}

it_serves_others_while_a_client_stalls_and_stops_on_either_signal() {
  local stalled active
  for signal in INT TERM; do
    start_server
    exec {stalled}<>"/dev/tcp/127.0.0.1/$port" {active}<>"/dev/tcp/127.0.0.1/$port"
    expect_echo "$active" first
    expect_echo "$stalled" second
    stop_server "$signal"
    expect_equal "$(cat <&"$stalled")$(<stderr)" ""
  done
}

it_echoes_more_than_fits_its_buffer() {
  local client
  start_server
  seq 300000 >sent
  exec {client}<>"/dev/tcp/127.0.0.1/$port"
  cat sent >&"$client" &
  head -c "$(wc -c <sent)" <&"$client" | cmp - sent
  stop_server TERM
}

it_outlives_a_client_that_resets() {
  local client
  start_server
  exec {client}<>"/dev/tcp/127.0.0.1/$port"
  printf ab >&"$client"
  read -r -n 1 -u "$client"
  exec {client}>&- # with a byte unread, which makes it a reset
  exec {client}<>"/dev/tcp/127.0.0.1/$port"
  expect_echo "$client" "still here"
  stop_server TERM
}

it_refuses_a_port_that_is_taken_or_out_of_range() {
  start_server
  expect_refusal "cannot listen on port $port" "$port"
  expect_refusal "expected a number from 1 to 65535" 65536
  stop_server TERM
}
