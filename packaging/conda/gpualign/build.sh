#!/bin/bash
set -euo pipefail

# conda-forge's nvcc names cards that are too old. If this is empty, CMake takes gpualign's own list.
export CUDAARCHS=${GPUALIGN_CUDAARCHS-}

# shellcheck disable=SC2086 # CMAKE_ARGS holds several options
cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release \
  -DCMAKE_INSTALL_PREFIX="$PREFIX" -DGPUALIGN_TESTS=OFF
cmake --build build --parallel "$CPU_COUNT"
if [[ $("$READELF" -S build/bin/gpualign) != *.nv_fatbin* ]]; then
  echo "error: the build has no GPU code" >&2
  exit 1
fi
cmake --install build --strip
