# shellcheck shell=bash
# hostile 2.0.2.
test -f ../genome.1.bt2
bowtie2 -x ../genome -U ../1.fq.gz -k 1 --mm -p "$N" | cat >single.sam
bowtie2 -x ../genome -1 ../1.fq.gz -2 ../2.fq.gz -k 1 --mm -p "$N" --reorder | cat >pairs.sam
gzip <../interleaved.fq | bowtie2 -x ../genome --interleaved - -k 1 --mm -p "$N" | cat >piped.sam
