# tine_add_example(<name> <source>...)
function(tine_add_example name)
  add_executable(${name} ${ARGN})
  tine_set_compile_options(${name})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE tine::tine)
endfunction()

tine_add_example(mandelbrot mandelbrot.cpp)
tine_add_example(merge_sort merge_sort.cpp)
tine_add_example(n_queens n_queens.cpp)
tine_add_example(pipeline pipeline.cpp)
tine_add_example(word_count word_count/main.cpp)

# Only this example needs Asio, so the others still build with an older Boost.
if(Boost_VERSION VERSION_GREATER_EQUAL 1.81)
  tine_add_example(echo_server echo_server.cpp)
  target_link_libraries(echo_server PRIVATE Boost::headers)
endif()
