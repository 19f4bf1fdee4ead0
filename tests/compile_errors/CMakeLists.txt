add_test(NAME compile_errors
  COMMAND ${CMAKE_COMMAND}
    -DCOMPILER=${CMAKE_CXX_COMPILER}
    -DINCLUDE_DIR=${PROJECT_SOURCE_DIR}/include
    -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/wrong_calls.cpp
    -P ${CMAKE_CURRENT_SOURCE_DIR}/check_errors.cmake)
set_tests_properties(compile_errors PROPERTIES TIMEOUT 120)
