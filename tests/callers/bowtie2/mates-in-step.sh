# shellcheck shell=bash
# One aligner hands its unaligned pairs to the next, through FIFOs that they overfill.
mkfifo "$PIPES"/{1,2}
bowtie2 -p "$N" -x ../genome --score-min C,0 -1 ../all_1.fq.gz -2 ../all_2.fq.gz \
  --un-conc "$PIPES/%" -S /dev/null 2>first.log &
paste "$PIPES/1" "$PIPES/2"
wait $!
