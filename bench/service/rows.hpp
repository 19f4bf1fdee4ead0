#pragma once

namespace bench {

void add_throughput_rows();
void add_latency_rows();
void add_monitoring_rows();

}  // namespace bench
