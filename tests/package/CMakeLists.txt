# Builds and runs the project in consumer/ by each of the three routes to tine.

# add_consumer_test(<route> <label> <cmake option>...)
function(add_consumer_test route label)
  add_test(NAME package_${route}
    COMMAND ${CMAKE_CTEST_COMMAND}
      --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumer ${CMAKE_CURRENT_BINARY_DIR}/${route}
      --build-generator ${CMAKE_GENERATOR}
      --build-noclean
      --build-options -DROUTE=${route} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} ${ARGN}
      --test-command consumer)
  set_tests_properties(package_${route} PROPERTIES LABELS ${label} TIMEOUT 300)
endfunction()

add_consumer_test(add_subdirectory package_from_source -DTINE_SOURCE=${PROJECT_SOURCE_DIR})
add_consumer_test(FetchContent package_from_source -DTINE_SOURCE=${PROJECT_SOURCE_DIR}
  -DBUILD_SHARED_LIBS=ON)

if(TINE_INSTALL)
  set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
  add_test(NAME package_install
    COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --config $<CONFIG> --prefix ${prefix})
  set_tests_properties(package_install PROPERTIES FIXTURES_SETUP installed LABELS package TIMEOUT 60)

  add_consumer_test(find_package package -DCMAKE_PREFIX_PATH=${prefix})
  set_tests_properties(package_find_package PROPERTIES FIXTURES_REQUIRED installed)
endif()

# Never built: it gives clang-tidy a compile command for the consumer's source.
add_library(consumer_for_lint OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
tine_set_compile_options(consumer_for_lint)
target_link_libraries(consumer_for_lint PRIVATE tine::tine)
