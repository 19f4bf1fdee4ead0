#include "harness/harness.hpp"
#include "waiting/rows.hpp"

int main(int argc, char** argv) {
  bench::add_channel_rows();
  bench::add_future_rows();
  bench::add_suspension_rows();
  return bench::run(argc, argv);
}
