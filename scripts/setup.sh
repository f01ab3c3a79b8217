# shellcheck shell=bash
# Installing and building, for scripts/demo, scripts/test, scripts/lint and .ci/run to source.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

product_packages=(
  g++ cmake ninja-build libhts-dev libisal-dev libdeflate-dev zlib1g-dev libbz2-dev liblzma-dev
  libzstd-dev libdivsufsort-dev libcsv-dev libfmt-dev nlohmann-json3-dev
)
test_library_packages=(libgtest-dev libgmock-dev python3)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing, and starts none of their services.
install_packages() (
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Going on as if these packages were installed: $*" >&2
    return
  fi
  missing=()
  for package in "$@"; do
    state=$(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null || true)
    grep -qx installed <<<"$state" || missing+=("$package")
  done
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

# usage: configure FOLDER [CMake options]
configure() {
  local folder=$1 first_time=()
  shift
  # NVIDIA's packages leave nvcc off the search path.
  command -v nvcc >/dev/null || PATH=$PATH:/usr/local/cuda/bin
  if [[ ! -e $folder/CMakeCache.txt ]]; then
    first_time=(-G Ninja)
    if command -v ccache >/dev/null; then
      first_time+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_CUDA_COMPILER_LAUNCHER=ccache)
    fi
  fi
  cmake -S . -B "$folder" --log-level=NOTICE "${first_time[@]}" "$@"
}

# usage: build FOLDER [CMake options]
build() {
  configure "$@"
  cmake --build "$1" --parallel "$(nproc)"
}

# usage: run_tests FOLDER [CTest options]
run_tests() {
  ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --no-tests=error \
    --timeout 900 "${@:2}"
}

install_build_packages() {
  install_packages "${product_packages[@]}" "$@"
}

install_test_packages() {
  install_build_packages "${test_library_packages[@]}" "$@"
}
