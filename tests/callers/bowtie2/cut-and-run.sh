# shellcheck shell=bash
# The CUT&RUN protocol.
bowtie2 --local --very-sensitive-local --no-unal --no-mixed --no-discordant --phred33 -I 10 -X 700 \
  -p "$N" -x ../genome -1 ../1.fq.gz -2 ../2.fq.gz -S out.sam
