#pragma once

namespace bench {

void add_sort_rows();
void add_scan_rows();
void add_selection_rows();

}  // namespace bench
