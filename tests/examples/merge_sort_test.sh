# shellcheck shell=bash

# The program compares its result with the numbers in order, and fails if they differ.
it_sorts_lists_of_even_and_odd_lengths() {
  for count in 1 2 3 1024 50001; do
    run "$count"
    expect_equal "$(<stdout)" "sorted the numbers from 1 to $count"
  done
}

it_refuses_a_count_that_is_not_a_number_in_range() {
  for count in 0 -1 1e3 ten "" 100000001 99999999999999999999; do
    expect_refusal "expected a number from 1 to 100000000, but got '$count'" "$count"
  done
}
