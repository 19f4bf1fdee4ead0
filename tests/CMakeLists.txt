add_library(tine_test_main OBJECT main.cpp)
tine_set_compile_options(tine_test_main)
target_include_directories(tine_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tine_test_main PUBLIC tine::tine GTest::gmock)

# tine_add_test(<name> SOURCES <file>... [LIBRARIES <target>...] [NO_UNITY])
#
# Builds the GoogleTest program <name>, with tests/ and src/ on its include path, and registers it
# with CTest. All its cases share one process; main.cpp gives each a time limit.
#
# CI compiles and lints a program's sources as ONE translation unit, which is several times
# cheaper. So file-local names, even in an unnamed namespace, must be unique within the program.
# NO_UNITY is for sources that cannot be combined, such as those that include Relacy's macros.
function(tine_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_UNITY" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  tine_set_compile_options(${name})
  target_link_libraries(${name} PRIVATE tine_test_main ${arg_LIBRARIES})
  if(arg_NO_UNITY)
    set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  endif()

  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

# clang-tidy looks for its settings beside the combined sources, which are in the build tree.
configure_file(.clang-tidy .clang-tidy COPYONLY)

if(TINE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
add_subdirectory(package)

# One folder to a line.
add_subdirectory(c_interface)
add_subdirectory(host)
add_subdirectory(cancellation)
add_subdirectory(futures)
add_subdirectory(suspension)
add_subdirectory(asio)
add_subdirectory(metrics)
add_subdirectory(model)
add_subdirectory(algorithms)
add_subdirectory(flow)
add_subdirectory(sequences)
add_subdirectory(compile_errors)
add_subdirectory(fork_join)
add_subdirectory(service)
add_subdirectory(channels)
add_subdirectory(synchronisation)
add_subdirectory(profiling)
add_subdirectory(pool_features)
add_subdirectory(stress)
add_subdirectory(user_races)
add_subdirectory(docs)
add_subdirectory(faults)
