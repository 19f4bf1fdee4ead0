tine_add_test(cancellation_test SOURCES
  reach_test.cpp
  scope_test.cpp
  timeout_test.cpp)
