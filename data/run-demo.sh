#!/bin/sh
# Indexes the example genome and aligns the example reads.
# usage: sh run-demo.sh [FOLDER] [options for gpualign]
set -eu
data=$(cd "$(dirname "$0")" && pwd)
out=${1:-gpualign-demo}
[ $# -eq 0 ] || shift

# This tree's own programs, built or installed, come before any others.
for bin in "${GPUALIGN_BIN:-$data/../build/bin}" "$data/../../../bin"; do
  if [ -x "$bin/gpualign" ]; then
    PATH=$bin:$PATH
    break
  fi
done

show() {
  echo "\$ $*"
  "$@"
}

mkdir -p "$out"
show gpualign-build -q "$data/genome.fa.gz" "$out/genome"
show gpualign "$@" -x "$out/genome" -U "$data/reads.fq.gz" -S "$out/reads.sam"
show head -n 8 "$out/reads.sam"
