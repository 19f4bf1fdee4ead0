# shellcheck shell=bash
# A script's usage is the comment at its top. Source this before changing directory.

usage=$(sed -n '2,/^[^#]/s/^# \?//p' "$0")

show_usage() {
  echo "$usage"
  exit 0
}

# reject_usage REASON
reject_usage() {
  printf '%s: %s\n%s\n' "$0" "$1" "$usage" >&2
  exit 2
}
