# cmake -DROOT=<checkout> -P layers.cmake
#
# Passes if no file of the library includes a layer below its own (see docs/architecture.md), and if
# only the platform layer and the adapters include system headers.
cmake_minimum_required(VERSION 3.25)

set(platform_uses platform)
set(queues_uses ${platform_uses} queues)
set(scheduler_uses ${queues_uses} scheduler)
set(fork_join_uses ${scheduler_uses} fork_join)
set(waiting_uses ${scheduler_uses} waiting)
set(algorithms_uses platform fork_join waiting algorithms)
set(service_uses ${fork_join_uses} waiting service)
set(asio_uses ${service_uses} asio)
set(adapters_uses ${service_uses} algorithms adapters)

file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/include/tine/*.hpp ${ROOT}/src/*.hpp ${ROOT}/src/*.cpp)
list(FILTER files INCLUDE REGEX "^(include/tine|src)/[a-z_]+/")
if(NOT files)
  message(FATAL_ERROR "There is no library under ${ROOT}")
endif()

foreach(file IN LISTS files)
  string(REGEX MATCH "^(include/tine|src)/([a-z_]+)/" unused ${file})
  set(layer ${CMAKE_MATCH_2})
  file(STRINGS ${ROOT}/${file} includes REGEX "^#include ")
  foreach(include IN LISTS includes)
    string(REPLACE "\"tine/" "\"" path "${include}")
    if(path MATCHES "\"([a-z_]+)/" AND NOT CMAKE_MATCH_1 IN_LIST ${layer}_uses)
      message(SEND_ERROR "${file} is in the layer ${layer}, and must not ${include}")
    elseif(path MATCHES "\\.h>" AND NOT path MATCHES "<sanitizer/" AND NOT layer STREQUAL platform)
      message(SEND_ERROR "${file} is not in the platform layer, and must not ${include}")
    endif()
  endforeach()
endforeach()
