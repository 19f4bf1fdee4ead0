# add_c_interface_test(<name> <language> <standard> <source>)
#
# GoogleTest needs C++14, so these programs use checks.h.
function(add_c_interface_test name language standard source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE tine::c)
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wconversion -Wshadow -pedantic-errors)
  set_target_properties(${name} PROPERTIES
    ${language}_STANDARD ${standard}
    ${language}_EXTENSIONS OFF
    UNITY_BUILD OFF
    LINKER_LANGUAGE CXX)  # which has the sanitizers' flags; tests/package links with a C compiler
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 120)
endfunction()

add_c_interface_test(c99_test C 99 c99_test.c)
add_c_interface_test(cxx11_test CXX 11 cxx11_test.cpp)
