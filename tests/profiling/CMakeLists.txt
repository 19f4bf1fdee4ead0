tine_add_test(profiling_test
  SOURCES trace_test.cpp work_span_test.cpp
  LIBRARIES jsoncpp_lib)
