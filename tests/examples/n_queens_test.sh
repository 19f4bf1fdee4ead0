# shellcheck shell=bash

it_finds_the_known_numbers_of_solutions() {
  local size=0
  for solutions in 1 0 0 2 10 4 40 92 352; do
    run $((++size))
    expect_equal "$(<stdout)" "solutions for $size queens: $solutions"
  done
}

it_refuses_a_board_that_is_too_large() {
  expect_refusal "expected a number from 1 to 20" 21
}
