# shellcheck shell=bash
mkdir "my data"
cp ../genome.fa ../1.fq ../2.fq "my data"
bowtie2-build -q -t 6 "my data/genome.fa" "my data/the index"
bowtie2-inspect -n "my data/the index"
bowtie2 -x "my data/the index" -1 "my data/1.fq" -2 "my data/2.fq" -S "my data/out.sam" \
  --un-conc "my data/not aligned.fq"
