tine_add_test(algorithms_test SOURCES
  parallel_for_test.cpp
  reduce_test.cpp)
