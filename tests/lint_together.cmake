# Replaces the compile commands of most test programs with one for them all. clang-tidy spends its
# time in the headers of the standard library and of GoogleTest, so it should see those only once.

add_library(tests_for_lint OBJECT EXCLUDE_FROM_ALL)
tine_set_compile_options(tests_for_lint)

get_property(programs GLOBAL PROPERTY TINE_LINTED_TOGETHER)
foreach(program IN LISTS programs)
  get_target_property(folder ${program} SOURCE_DIR)
  get_target_property(sources ${program} SOURCES)
  list(TRANSFORM sources PREPEND ${folder}/)
  target_sources(tests_for_lint PRIVATE ${sources})
  foreach(setting IN ITEMS COMPILE_DEFINITIONS COMPILE_OPTIONS LINK_LIBRARIES)
    get_property(values TARGET ${program} PROPERTY ${setting})
    set_property(TARGET tests_for_lint APPEND PROPERTY ${setting} ${values})
  endforeach()
  set_target_properties(${program} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()
