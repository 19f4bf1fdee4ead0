# shellcheck shell=bash

it_draws_the_set_in_black_and_symmetric_about_the_real_axis() {
  run picture.ppm
  expect_equal "$(head -n 3 picture.ppm | xargs)" "P6 1201 901 255"
  tail -n +4 picture.ppm | basenc --base16 --wrap=6 >pixels
  expect_equal "$(wc -l <pixels)" $((1201 * 901))

  # The area of the set is about 1.51, and a pixel is 1/360 wide. Few steps overestimate it a little.
  local hundredths=$(($(grep -c 000000 pixels) * 100 / (360 * 360)))
  ((hundredths >= 150 && hundredths <= 155)) || fail "the black area is $hundredths hundredths"

  tail -n +4 picture.ppm | basenc --base16 --wrap=$((1201 * 6)) >rows
  tac rows | cmp - rows
}

it_names_a_file_that_it_cannot_write() {
  expect_refusal "cannot write 'missing/picture.ppm': No such file" missing/picture.ppm
}
