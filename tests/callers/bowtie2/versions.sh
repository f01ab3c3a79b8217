# shellcheck shell=bash
# What callers take from --version and from the usage.
for program in bowtie2{,-build,-inspect} bowtie2-{align,build,inspect}-{s,l}; do
  "$program" --version | sed -En '1 s|^[^ ]*/||p; 2p'
done
for program in bowtie2{,-build,-inspect}; do
  "$program" -h | sed -n 1p | cut -d ' ' -f 1-4
  if usage=$("$program" 2>&1); then exit 1; fi
  [[ $usage == *"Bowtie 2 version 2.5.4 "* && $usage == *Usage:* && $usage == *"$program"* ]]
done
