# shellcheck shell=bash disable=SC2154  # run_cases.sh sets `server`, `port` and `output`.
# Starts and stops the HTTP service, and talks to it.

# start_service FLAG...: as start_server, and sets `url` too.
start_service() {
  start_server --port 0 "$@"
  url=http://127.0.0.1:$port
}

# Waits for the service, which has had its signal. The rest of its output goes to the file stdout.
expect_clean_stop() {
  cat <&"$output" >stdout
  wait "$server" || fail "exit status $?"
  expect_equal "$(tail -n 1 stdout)$(<stderr)" stopped
}

stop_service() {
  kill -TERM "$server"
  expect_clean_stop
}

# Without the user's settings and proxies.
fetch() { curl --disable --silent --show-error --noproxy '*' "$@"; }

# get PATH [CURL_OPTION...]: prints the status, and fills the files header and body.
get() { fetch --dump-header header --output body --write-out '%{http_code}' "${@:2}" "$url$1"; }

# metric SERIES
metric() { fetch "$url/metrics" | awk -v series="$1" '$1 == series { print $2 }'; }

# await_metric SERIES VALUE: only the test's own time limit ends this wait.
await_metric() {
  until [[ $(metric "$1") == "$2" ]]; do
    kill -0 "$server" || fail "the service has ended"
    sleep 0.02
  done
}
