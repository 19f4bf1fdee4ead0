# shellcheck shell=bash

it_finds_the_known_longest_sequence() {
  run 1000
  expect_equal "$(<stdout)" $'checked 1000 numbers\nlongest: 178 steps from 871'
}

it_stops_every_stage_at_the_timeout() {
  run 4000000000
  expect_in stdout "timed out"
  expect_in stdout "longest: "
}

it_refuses_a_negative_limit() {
  expect_refusal "expected a number from 1 to 4000000000" -1
}
