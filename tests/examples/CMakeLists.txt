# The examples are run as a user runs them, from the shell.
foreach(example IN ITEMS echo_server mandelbrot merge_sort n_queens pipeline word_count)
  add_test(NAME example_${example}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run_cases.sh
      ${CMAKE_CURRENT_SOURCE_DIR}/${example}_test.sh $<TARGET_FILE:${example}>)
  set_tests_properties(example_${example} PROPERTIES TIMEOUT 120)
endforeach()
