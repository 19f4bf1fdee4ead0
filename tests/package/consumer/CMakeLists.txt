cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)
enable_testing()

# A consumer has none of these, so asking for one is an error.
foreach(package IN ITEMS benchmark GTest MPI OpenMP TBB)
  set(CMAKE_DISABLE_FIND_PACKAGE_${package} ON)
  set(CMAKE_REQUIRE_FIND_PACKAGE_${package} ON)
endforeach()

if(ROUTE STREQUAL "find_package")
  find_package(tine 0.1 REQUIRED)
elseif(ROUTE STREQUAL "add_subdirectory")
  add_subdirectory(${TINE_SOURCE} tine)
elseif(ROUTE STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(tine GIT_REPOSITORY ${TINE_SOURCE} GIT_TAG main)
  FetchContent_MakeAvailable(tine)
else()
  message(FATAL_ERROR "ROUTE is '${ROUTE}', not find_package, add_subdirectory or FetchContent")
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE tine::tine)
