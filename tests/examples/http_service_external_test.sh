# shellcheck shell=bash
# The HTTP service, as seen by other people's tools: promtool, Prometheus and wrk.
# shellcheck source=tests/examples/http_service_client.sh
source "$(dirname "${BASH_SOURCE[0]}")/http_service_client.sh"

for tool in prometheus promtool wrk; do
  command -v "$tool" >/dev/null && continue
  echo "$tool is missing. scripts/test fetches it; 'ctest -LE external' leaves this test out."
  exit 1
done

# Has it scrape the service. Sets `prometheus`, its process, and `prometheus_url`.
start_prometheus() {
  cat >prometheus.yml <<END
scrape_configs:
  - job_name: tine
    scrape_interval: 500ms
    static_configs:
      - targets: ["127.0.0.1:$port"]
END
  touch prometheus.log
  prometheus --config.file=prometheus.yml --storage.tsdb.path=data \
    --web.listen-address=127.0.0.1:0 >prometheus.log 2>&1 &
  prometheus=$!
  until grep -q 'Server is ready' prometheus.log && grep -q 'Listening on' prometheus.log; do
    pause_for_prometheus
  done
  prometheus_url=http://$(grep 'Listening on' prometheus.log | grep -oE '127\.0\.0\.1:[0-9]+')
}

pause_for_prometheus() {
  kill -0 "$prometheus" || fail "Prometheus has ended: $(<prometheus.log)"
  sleep 0.1
}

# query PROMQL: prints the value of each series in the result.
query() {
  fetch --fail --data-urlencode "query=$1" "$prometheus_url/api/v1/query" |
    jq --raw-output '.data.result[].value[1]'
}

it_passes_promtools_checks() {
  start_service
  get /primes/100000 >/dev/null
  expect_equal "$(get /metrics)" 200
  expect_in body tine_task_run_time_seconds_bucket
  promtool check metrics <body
  stop_service
}

it_is_scraped_by_prometheus() {
  start_service --workers 3
  fetch "$url/primes/[1000-1006]" >/dev/null
  start_prometheus
  until [[ $(query up) == 1 ]]; do pause_for_prometheus; done

  expect_equal "$(query 'tine_tasks_ended_total{pool="compute",outcome="completed"}')" 7
  expect_equal "$(query 'count(tine_worker_tasks_total{pool="compute"})')" 3
  expect_equal "$(query 'sum(tine_pool_healthy)')" 2
  expect_equal "$(query 'histogram_quantile(0.5, tine_task_run_time_seconds_bucket) > bool 0')" 1
  kill -TERM "$prometheus"
  wait "$prometheus"
  stop_service
}

it_sheds_load_from_wrk_without_dropping_a_connection() {
  start_service --workers 2 --queue 8 --client-timeout 1000
  wrk --threads 1 --connections 64 --duration 2s --timeout 100s "$url/primes/200000" >report
  if grep 'Socket errors' report; then fail "$(<report)"; fi
  local answered refused completed rejected
  answered=$(awk '/requests in/ { print $1 }' report)
  refused=$(awk '/Non-2xx/ { print $NF }' report)

  await_metric 'tine_tasks_queued{pool="compute"}' 0
  completed=$(metric 'tine_tasks_ended_total{pool="compute",outcome="completed"}')
  rejected=$(metric 'tine_tasks_ended_total{pool="compute",outcome="rejected"}')
  # wrk does not wait for its last request on each connection.
  ((rejected > 0 && rejected >= refused && rejected <= refused + 64)) ||
    fail "the pool rejected $rejected: $(<report)"
  ((completed >= answered - refused && completed <= answered - refused + 64)) ||
    fail "the pool completed $completed: $(<report)"
  expect_equal "$(get /healthz)" 200
  stop_service
}
