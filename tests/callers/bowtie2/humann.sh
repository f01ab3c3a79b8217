# shellcheck shell=bash
# HUMAnN 3.9.
bowtie2 --version | awk 'NR == 1 { print $3 }'
bowtie2-build -f ../genome.fa small &>/dev/null
bowtie2-build -f ../genome.fa large --large-index &>/dev/null
bowtie2 -q -x small -U ../1.fq -S fastq.sam -p "$N" --very-sensitive
bowtie2 -f -x large -U ../2.fa -S fasta.sam --very-sensitive
