tine_add_test(algorithms_test OPTIMISED SOURCES
  parallel_for_test.cpp
  reduce_test.cpp)
