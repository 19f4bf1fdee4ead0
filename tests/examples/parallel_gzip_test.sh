# shellcheck shell=bash disable=SC2034,SC2154  # run_cases.sh reads `launcher` and sets `program`.

# expect_round_trip FILE
expect_round_trip() {
  cp "$1" original
  run "$1"
  gzip -t "$1.gz"
  gunzip <"$1.gz" | cmp - original
  cmp "$1" original
}

it_compresses_a_real_file_about_as_well_as_gzip() {
  head -c 3000000 "$program" >binary
  expect_round_trip binary
  local ours theirs
  ours=$(wc -c <binary.gz) theirs=$(gzip <binary | wc -c)
  ((ours * 100 < theirs * 103)) || fail "$ours bytes, where gzip needs $theirs"
}

it_compresses_an_empty_file() {
  : >empty
  expect_round_trip empty
}

it_restores_files_that_end_around_the_edge_of_a_block() {
  seq 100000 >numbers
  for size in 1 32768 131071 131072 131073 262144; do
    head -c "$size" numbers >part
    expect_round_trip part
    rm part.gz
  done
}

it_restores_data_that_does_not_compress() {
  seq 500000 | gzip -1 >dense
  expect_round_trip dense
}

it_lets_a_block_refer_to_the_one_before() {
  seq 8000 | gzip >unit
  for _ in {1..40}; do cat unit; done >repeats
  expect_round_trip repeats
  (($(wc -c <repeats.gz) < 2 * $(wc -c <unit))) || fail "each block holds its own copy"
}

it_filters_the_standard_streams() {
  seq 200000 | run
  gunzip <stdout | cmp - <(seq 200000)
}

it_keeps_a_private_file_private() {
  (umask 077 && echo secret >private)
  (umask 022 && run private)
  expect_equal "$(stat -c %a private.gz)" 600
}

it_names_an_input_that_it_cannot_read_and_leaves_no_output() {
  expect_refusal "cannot read 'missing': No such file" missing
  mkdir folder
  expect_refusal "cannot read 'folder': Is a directory" folder
  [[ ! -e missing.gz && ! -e folder.gz ]] || fail "it left an output"
}

it_names_an_output_that_it_cannot_create() {
  local longest
  longest=$(printf 'x%.0s' {1..255})
  echo text >"$longest"
  expect_refusal "cannot write '$longest.gz': File name too long" "$longest"
}

it_reports_a_full_device_however_little_it_writes() {
  launcher=(bash -c 'exec "$@" >/dev/full' -)
  for count in 1 300000; do
    seq "$count" >numbers
    expect_refusal "cannot write the standard output: No space left" <numbers
  done
}

it_removes_an_output_that_it_could_not_finish() {
  seq 300000 >numbers
  launcher=(bash -c 'trap "" XFSZ; ulimit -f 100; exec "$@"' -)
  expect_refusal "cannot write 'numbers.gz': File too large" numbers
  [[ ! -e numbers.gz ]] || fail "it left an output"
}

it_never_writes_over_its_input_or_any_other_file() {
  echo text | tee hard soft other other.gz appended >original
  ln hard hard.gz
  ln -s soft soft.gz
  for name in hard soft other; do
    expect_refusal "cannot write '$name.gz': File exists" "$name"
    cmp "$name" original
    cmp "$name.gz" original
  done

  launcher=(bash -c 'exec "$@" >>appended' -)
  expect_refusal "the output is the input" <appended
  cmp appended original
}
