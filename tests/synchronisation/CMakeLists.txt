tine_add_test(synchronisation_test SOURCES
  barrier_test.cpp
  call_once_test.cpp
  condition_variable_test.cpp
  latch_test.cpp
  mutex_test.cpp
  semaphore_test.cpp
  shared_mutex_test.cpp)
