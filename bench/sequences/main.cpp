#include "harness/harness.hpp"
#include "sequences/rows.hpp"

int main(int argc, char** argv) {
  bench::add_sort_rows();
  bench::add_scan_rows();
  bench::add_selection_rows();
  return bench::run(argc, argv);
}
