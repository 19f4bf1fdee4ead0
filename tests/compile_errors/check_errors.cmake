# cmake -DCOMPILER=... -DINCLUDE_DIR=... -DSOURCE=... -P check_errors.cmake
#
# Passes if each line of SOURCE that is marked "// error: <concept>" gives one short error that
# names that concept, and nothing else gives any, least of all a line inside the library.
cmake_minimum_required(VERSION 3.20)

set(most_lines_per_error 70)

# Semicolons and square brackets would upset CMake's lists.
function(split_lines text result)
  string(REGEX REPLACE "[][;]" " " text "${text}")
  string(REPLACE "\n" ";" lines "${text}")
  set(${result} "${lines}" PARENT_SCOPE)
endfunction()

set(ENV{LC_ALL} C)
execute_process(
  COMMAND ${COMPILER} -std=c++20 -fsyntax-only -w -DTINE_COMPILE_WRONG_CALLS -I${INCLUDE_DIR} ${SOURCE}
  ERROR_VARIABLE output)

# Gathers each error with its notes, under the number of its line.
split_lines("${output}" output_lines)
cmake_path(GET SOURCE FILENAME file_name)
set(reported "")
foreach(line IN LISTS output_lines)
  if(line MATCHES "${file_name}:([0-9]+):[0-9]+: error: ")
    set(current ${CMAKE_MATCH_1})
    list(APPEND reported ${current})
  elseif(line MATCHES ":[0-9]+: (fatal )?error: " AND NOT line MATCHES "\\| ")
    message(FATAL_ERROR "An error is not at the call:\n${line}\n\n${output}")
  endif()
  # The compiler quotes the marked line, which must not count as naming the concept.
  string(REGEX REPLACE "// error: .*" "" line "${line}")
  list(APPEND error_at_${current} "${line}")
endforeach()

file(READ ${SOURCE} source)
split_lines("${source}" source_lines)
set(marked "")
set(number 0)
foreach(line IN LISTS source_lines)
  math(EXPR number "${number} + 1")
  if(NOT line MATCHES "// error: ([a-z_]+)$")
    continue()
  endif()
  set(concept ${CMAKE_MATCH_1})
  list(APPEND marked ${number})
  list(LENGTH error_at_${number} length)
  list(JOIN error_at_${number} "\n" error)
  if(NOT error MATCHES "${concept}" OR length GREATER most_lines_per_error)
    message(SEND_ERROR "Line ${number} needs a short error about ${concept}, but gave ${length} lines:\n${error}")
  endif()
endforeach()

if(NOT marked OR NOT reported STREQUAL marked)
  message(FATAL_ERROR "Lines ${marked} are marked, but lines ${reported} gave errors:\n${output}")
endif()
