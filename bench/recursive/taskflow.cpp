#include "adapters/taskflow.hpp"

#include "recursive/rows.hpp"

void bench::add_recursive_taskflow_rows() { add_recursive_rows<taskflow_adapter>(); }
