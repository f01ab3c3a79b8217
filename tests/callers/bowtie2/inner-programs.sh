# shellcheck shell=bash
# Scripts that skip Bowtie 2's wrappers. Each name takes its own kind of index from a shared prefix.
bowtie2-build-s --wrapper basic-0 -q -t 6 ../genome.fa both
bowtie2-build-l --wrapper basic-0 -q -t 6 ../2.fa both 2>/dev/null # gpualign warns of the other index
for width in s l; do
  "bowtie2-align-$width" --wrapper basic-0 -x both -U ../1.fq -S "$width.sam"
  "bowtie2-inspect-$width" --wrapper basic-0 -s both
done
