cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

# A consumer has none of these, so asking for one is an error.
foreach(package IN ITEMS benchmark GTest OpenMP TBB)
  set(CMAKE_DISABLE_FIND_PACKAGE_${package} ON)
endforeach()

if(ROUTE STREQUAL "find_package")
  find_package(tine 0.1 REQUIRED)
elseif(ROUTE STREQUAL "add_subdirectory")
  add_subdirectory(${TINE_SOURCE} tine)
elseif(ROUTE STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(tine SOURCE_DIR ${TINE_SOURCE})
  FetchContent_MakeAvailable(tine)
else()
  message(FATAL_ERROR "ROUTE is '${ROUTE}', not find_package, add_subdirectory or FetchContent")
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE tine::tine)

get_target_property(options tine::tine INTERFACE_COMPILE_OPTIONS)
if(options OR CMAKE_BUILD_TYPE)
  message(FATAL_ERROR "tine's settings reached its consumer: ${options} ${CMAKE_BUILD_TYPE}")
endif()
