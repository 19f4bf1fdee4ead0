add_library(tine
  error.cpp
)
add_library(tine::tine ALIAS tine)

tine_set_compile_options(tine)
target_compile_features(tine PUBLIC cxx_std_20)
target_include_directories(tine
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tine
  PUBLIC Threads::Threads
  PRIVATE Boost::context)

set_target_properties(tine PROPERTIES
  # The static library, too, may end up inside someone's shared one.
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  UNITY_BUILD OFF
  VERSION ${PROJECT_VERSION}
  # The fork path is inline, so any minor release may change the binary interface.
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
