# shellcheck shell=bash disable=SC2034  # The lists are for the scripts that source this file.
# The Debian packages that each job needs, and a way to install them.

library_packages=(g++ cmake ninja-build libboost-context1.81-dev)
test_packages=(libgtest-dev libgmock-dev relacy-dev)
bench_packages=(libbenchmark-dev libtbb-dev libboost-fiber1.81-dev)
clang_packages=(clang-19 libclang-rt-19-dev libomp-19-dev llvm-19)
lint_packages=(clang-format-19 clang-tidy-19 shellcheck)

# install_packages PACKAGE...
# Installs those that are missing, saying so first. Where there is no apt, or with
# TINE_NO_INSTALL=1, it only names them: the user may have them by other means.
install_packages() {
  if [[ -n ${TINE_NO_INSTALL:-} ]] || ! command -v apt-get >/dev/null; then
    echo "Not installing with apt. This needs the equivalents of these Debian packages: $*" >&2
    return
  fi

  local package missing=()
  for package in "$@"; do
    dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
      grep -x installed >/dev/null || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing. Run this as root: apt-get install ${missing[*]}" >&2
      return 1
    fi
    apt=(sudo "${apt[@]}")
  fi

  echo "Installing missing Debian packages: ${missing[*]}" >&2
  "${apt[@]}" update >&2
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2
}
