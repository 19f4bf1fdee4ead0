# tine_cxx_runtime(<variable>)
#
# Lists the libraries that a C compiler must be told of to link a static tine: the C++ compiler adds
# them by itself.
function(tine_cxx_runtime variable)
  set(libraries ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER libraries INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|c\\+\\+abi|m)$")
  list(REMOVE_DUPLICATES libraries)
  set(${variable} ${libraries} PARENT_SCOPE)
endfunction()
