#!/bin/sh
# Aligns the examples, and takes the real ones from raw reads to BAM, counts and reports.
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

# The other options are Bowtie 1's, which would not suit every job.
device=auto previous=''
for word in "$@"; do
  case $previous=$word in
    --device=*) device=$word ;;
    *=--device=*) device=${word#--device=} ;;
  esac
  previous=$word
done

show() {
  echo "\$ $*"
  "$@"
}

commonest() {
  head -n 1 "$1"
  tail -n +2 "$1" | sort -k 3,3nr | awk 'NR <= 5'
}

mkdir -p "$out"
echo "== Simulated reads to SAM, as Bowtie aligns them"
show gpualign-build -q "$data/genome.fa.gz" "$out/genome"
show gpualign "$@" -x "$out/genome" -U "$data/reads.fq.gz" -S "$out/reads.sam"
show head -n 8 "$out/reads.sam"

echo
echo "== Raw small RNA reads from a mouse: trimmed, aligned as by Bowtie, sorted and counted"
mouse=$data/smallrna-mouse-untrimmed
show gpualign-build -q "$mouse/hairpins.fa.gz" "$out/hairpins"
show gpualign --device "$device" -x "$out/hairpins" -U "$mouse/reads.fq.gz" \
  --trim auto -v 1 -a --best --strata --norc \
  --sort --counts "$out/mirna.tsv" --reports "$out/reports" -S "$out/mirna.bam"
commonest "$out/mirna.tsv"

echo
echo "== Raw pairs from yeast: trimmed, aligned as by Bowtie 2, sorted, marked and counted"
yeast=$data/pe-yeast-5000
show gpualign2-build -q "$yeast/contigs.fa.gz" "$out/contigs"
show gpualign2 --device "$device" -x "$out/contigs" -1 "$yeast/reads_1.fq.gz" -2 "$yeast/reads_2.fq.gz" \
  --trim auto --very-sensitive -X 2000 \
  --markdup --counts "$out/yeast.tsv" --reports "$out/reports" -S "$out/yeast.bam"
echo "The reference holds only the best-covered 27 kbp of the genome, so many reads have no place in it."
commonest "$out/yeast.tsv"

echo
echo "== Results; MultiQC can show the reports"
ls -d "$out"/mirna.* "$out"/yeast.* "$out"/reports/*
