# shellcheck shell=bash

# expect_row COUNT LABEL
expect_row() {
  grep -qE "^ *$1  $2( \(.*\))?$" stdout || fail "expected the row: $1 $2"
}

# expect_words "COUNT WORD COUNT WORD..."
expect_words() {
  expect_equal "$(sed -n '/^Most frequent/,/^$/p' stdout | tail -n +2 | xargs)" "$1"
}

# Root may read any file, unless it gives up these capabilities.
obey_permissions() {
  # shellcheck disable=SC2034  # run_cases.sh reads it.
  ((EUID != 0)) || launcher=(setpriv --inh-caps=-all "--bounding-set=-dac_override,-dac_read_search")
}

it_agrees_with_find_wc_and_grep_on_a_real_tree() {
  cp -r "$(dirname "${BASH_SOURCE[0]}")/../../include" tree
  run tree
  export LC_ALL=C.UTF-8
  grep -rhoE '\w+' tree | grep -v '^[0-9]' | sed 's/.*/\L&/' | sort >words
  expect_row "$(find tree -type f | wc -l)" files
  expect_row "$(find tree -type f -exec cat {} + | wc -l)" lines
  expect_row "$(wc -l <words)" words
  expect_row "$(uniq words | wc -l)" "different words"
  expect_words "$(uniq -c words | sort -k1,1nr -k2 | sed -n 1,10p | xargs)"
  expect_row '[0-9.]+' "ms serial"
  expect_row '[0-9.]+' "ms parallel"
  expect_row '[0-9]+' steals
  expect_in stdout "counts agree"
}

it_walks_a_wide_and_deep_tree() {
  local deep
  deep=tree$(printf '/d%.0s' {1..200})
  mkdir -p "$deep" tree/{a..h}/{a..h}
  echo leaf | tee "$deep/file" tree/{a..h}/{a..h}/{1..5} >/dev/null
  run tree
  expect_row 321 files
  expect_words "321 leaf"
}

it_reports_zeros_for_an_empty_directory() {
  mkdir tree
  run tree
  expect_row 0 files
  expect_row 0 lines
  expect_words ""
}

it_counts_newlines_as_wc_does() {
  mkdir tree
  printf 'one\r\ntwo\r\n' >"tree/from windows"
  printf 'one\ntwo' >tree/no_final_newline
  touch tree/.empty
  run tree
  expect_row 3 files
  expect_row 3 lines
  expect_words "2 one 2 two"
}

it_orders_equal_counts_by_word() {
  mkdir tree
  echo l k j i h g f e d c b a z z 42 42 42 >tree/file
  run tree
  expect_words "2 z 1 a 1 b 1 c 1 d 1 e 1 f 1 g 1 h 1 i"
}

it_reads_utf8_in_any_locale() {
  mkdir tree
  printf '\xef\xbb\xbfCafé «café»—CAFÉ\xc2\xa0Привет, привет… nai\xcc\x88ve\n' >tree/file
  LC_ALL=C run tree
  expect_words "3 café 2 привет 1 "$'nai\xcc\x88ve'
}

it_keeps_a_character_whole_across_blocks() {
  mkdir tree
  printf '%65532scafé\n' '' >tree/file
  run tree
  expect_words "1 café"
}

it_says_when_a_file_is_not_utf8() {
  mkdir tree
  printf 'caf\xe9 noir\n' >tree/latin1
  printf 'noir\xc3' >tree/cut_short
  run tree
  expect_row 2 "files not in UTF-8"
  expect_words "2 noir 1 caf"
}

it_counts_the_lines_but_not_the_words_of_a_binary_file() {
  mkdir tree
  printf 'elf\0\xff\n\xfe\n' >tree/file
  run tree
  expect_row 2 lines
  expect_row 0 words
  expect_row 1 "binary or UTF-16 files"
}

it_ignores_a_run_of_letters_too_long_to_be_a_word() {
  mkdir tree
  printf '%128s\n%129s\n%300000s\n' '' '' '' | tr ' ' x >tree/file
  run tree
  expect_row 3 lines
  expect_row 1 words
}

it_skips_link_cycles_and_pipes() {
  mkdir -p tree/inner
  echo word >tree/inner/file
  ln -s .. tree/inner/cycle
  ln -s itself tree/itself
  ln -s missing tree/dangling
  ln -s inner/file tree/alias
  mkfifo tree/pipe
  ln -s tree link_to_tree
  run link_to_tree
  expect_row 1 files
  expect_row 5 "links, pipes and devices"
  expect_equal "$(<stderr)" ""
}

it_reports_and_skips_what_it_cannot_read() {
  mkdir -p tree/locked
  echo open >tree/open
  echo hidden | tee tree/secret >tree/locked/file
  chmod 0 tree/secret tree/locked
  obey_permissions
  run tree
  expect_in stderr 'skipped "tree/secret": Permission denied'
  expect_in stderr 'skipped "tree/locked": Permission denied'
  expect_row 1 files
  expect_row 2 "unreadable files and folders"
  expect_words "1 open"
}

it_refuses_a_directory_that_it_cannot_read() {
  touch file
  mkdir -m 0 locked
  obey_permissions
  expect_refusal "cannot read the directory 'missing': No such file or directory" missing
  expect_refusal "cannot read the directory 'file': Not a directory" file
  expect_refusal "cannot read the directory 'locked': Permission denied" locked
}

it_explains_its_usage() {
  run --help
  expect_in stdout "Usage: word_count [DIR]"
  expect_refusal "too many arguments" one two
}
