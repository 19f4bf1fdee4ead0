#pragma once

namespace bench {

void add_fib_rows();
void add_tree_rows();
void add_loop_rows();
void add_resource_rows();

}  // namespace bench
