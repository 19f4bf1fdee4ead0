cmake_minimum_required(VERSION 3.25)
project(c_consumer LANGUAGES C)

find_package(tine 0.1 REQUIRED)
add_executable(consumer main.c)
target_link_libraries(consumer PRIVATE tine::c)
