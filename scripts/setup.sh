# shellcheck shell=bash
# Installing and building, for scripts/demo, scripts/test, scripts/lint and scripts/fuzz to source.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

product_packages=(
  g++ cmake ninja-build ccache libhts-dev libisal-dev libdeflate-dev zlib1g-dev libbz2-dev
  liblzma-dev libzstd-dev libdivsufsort-dev libcsv-dev libfmt-dev nlohmann-json3-dev help2man
)
test_library_packages=(libgtest-dev libgmock-dev)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Prints those of the named Debian packages that are not installed.
missing_packages() {
  local package state
  for package in "$@"; do
    state=$(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null || true)
    grep -qx installed <<<"$state" || echo "$package"
  done
}

# Installs those of the named Debian packages that are missing, and starts none of their services.
install_packages() (
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Going on as if these packages were installed: $*" >&2
    return
  fi
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]})) || return 0

  echo "Installing ${missing[*]}"
  policy=/usr/sbin/policy-rc.d # asked before any service starts; an administrator's own one stands
  if [[ ! -e $policy ]]; then
    trap 'as_root rm -f "$policy"' EXIT
    printf '#!/bin/sh\nexit 101\n' | as_root tee "$policy" >/dev/null
    as_root chmod 755 "$policy"
  fi
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_MODE=l \
    apt-get install -qq -y --no-install-recommends "${missing[@]}"
)

# usage: install_python_tools FOLDER REQUIREMENTS
install_python_tools() {
  cmp -s "$2" "$1/requirements.txt" && return
  install_packages python3-venv
  echo "Installing $(xargs <"$2") from PyPI into $1"
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check --no-compile -r "$2"
  cp "$2" "$1/requirements.txt"
}

# usage: configure FOLDER [CMake options]
configure() {
  # NVIDIA's packages leave nvcc off the search path.
  command -v nvcc >/dev/null || PATH=$PATH:/usr/local/cuda/bin
  CMAKE_GENERATOR=Ninja CMAKE_CXX_COMPILER_LAUNCHER=ccache CMAKE_CUDA_COMPILER_LAUNCHER=ccache \
    cmake -S . -B "$1" --log-level=NOTICE "${@:2}"
}

# usage: build FOLDER [CMake options]
build() {
  configure "$@" &&
    cmake --build "$1" --parallel "$(nproc)"
}

install_build_packages() {
  install_packages "${product_packages[@]}" "$@"
}

install_test_packages() {
  install_build_packages "${test_library_packages[@]}" "$@"
}
