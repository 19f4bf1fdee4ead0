# cmake -DROOT=<checkout> -P links.cmake
#
# Passes if each relative link in the README and the docs leads to a file that exists, and each
# #anchor to a heading in it.
cmake_minimum_required(VERSION 3.25)

# The text outside code blocks, without the characters that would split or join CMake's lists.
function(read_prose page result)
  file(READ "${page}" text)
  string(REGEX REPLACE "\n```([^`]|`[^`])*\n```" "" text "\n${text}")
  string(REPLACE "](" "@link(" text "${text}")
  string(REGEX REPLACE "[][;\\]" "" ${result} "${text}")
  return(PROPAGATE ${result})
endfunction()

# The anchors that GitHub gives a page's headings.
function(read_anchors page result)
  read_prose("${page}" text)
  string(TOLOWER "${text}" text)
  string(REGEX MATCHALL "\n#+ [^\n]*" ${result} "${text}")
  list(TRANSFORM ${result} REPLACE "^\n#+ |[^a-z0-9_ -]" "")
  list(TRANSFORM ${result} REPLACE " " "-")
  return(PROPAGATE ${result})
endfunction()

function(check_link page link)
  string(REGEX MATCH "^([^#]*)#?(.*)" unused "${link}")
  set(path "${CMAKE_MATCH_1}")
  set(anchor "${CMAKE_MATCH_2}")
  set(target "${ROOT}/${page}")
  if(NOT path STREQUAL "")
    cmake_path(REPLACE_FILENAME target "${path}")
  endif()

  if(NOT EXISTS "${target}")
    message(SEND_ERROR "${page} links to ${link}, but there is no such file")
  elseif(NOT anchor STREQUAL "")
    read_anchors("${target}" anchors)
    if(NOT anchor IN_LIST anchors)
      message(SEND_ERROR "${page} links to ${link}, but there is no such heading")
    endif()
  endif()
endfunction()

file(GLOB pages RELATIVE "${ROOT}" "${ROOT}/README.md" "${ROOT}/docs/*.md")
if(NOT pages)
  message(FATAL_ERROR "There are no docs under ${ROOT}")
endif()

foreach(page IN LISTS pages)
  read_prose("${ROOT}/${page}" text)
  string(REGEX REPLACE "`[^`\n]*`" "" text "${text}")  # a lambda looks like a link
  string(REGEX MATCHALL "@link\\([^) ]*" links "${text}")
  list(TRANSFORM links REPLACE "^@link\\(" "")
  list(FILTER links EXCLUDE REGEX "^[a-z]+:")
  foreach(link IN LISTS links)
    check_link("${page}" "${link}")
  endforeach()
endforeach()
