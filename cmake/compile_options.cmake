# tine_set_compile_options(<target>)
#
# Compiles one of tine's own targets as standard C++20 with strict warnings. All of it is private,
# so none of it reaches a consumer. The presets turn the warnings into errors.
function(tine_set_compile_options target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)

  set(common
    -Wall
    -Wextra
    -Wpedantic
    -Wcast-qual
    -Wconversion
    -Wformat=2
    -Wimplicit-fallthrough
    -Wnon-virtual-dtor
    -Wold-style-cast
    -Woverloaded-virtual
    -Wshadow
    -Wsign-conversion
    -Wundef)
  set(gcc -Wduplicated-cond -Wlogical-op)
  set(clang -Wextra-semi -Wthread-safety)
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU>:${common};${gcc}>"
    "$<$<CXX_COMPILER_ID:Clang,AppleClang>:${common};${clang}>")
endfunction()
