# shellcheck shell=bash
# nf-core's bowtie2/build and bowtie2/align modules.
mkdir bowtie2
bowtie2-build --threads "$N" ../genome.fa bowtie2/genome &>/dev/null
index=$(find -L ./ -name "*.rev.1.bt2" | sed 's/\.rev.1.bt2$//')
bowtie2 -x "$index" -1 ../1.fq.gz -2 ../2.fq.gz --threads "$N" \
  --un-conc-gz pairs.unmapped.fastq.gz 2>pairs.bowtie2.log | cat >pairs.sam
mv pairs.unmapped.fastq.1.gz pairs.unmapped_1.fastq.gz
mv pairs.unmapped.fastq.2.gz pairs.unmapped_2.fastq.gz
bowtie2 -x "$index" -U ../1.fq.gz --threads "$N" --un-gz single.unmapped.fastq.gz \
  --rg-id single --rg SM:single 2>single.bowtie2.log | cat >single.sam
bowtie2 --version 2>&1 | tr '\n' ' ' | sed 's/^.*bowtie2-align-s version //; s/ .*$//'
