# shellcheck shell=bash
# The CUT&Tag protocol, with its spike-in.
align() {
  bowtie2 --end-to-end --very-sensitive --no-unal --no-mixed --no-discordant --phred33 -I 10 -X 700 \
    -p "$N" -x ../genome -1 ../1.fq.gz -2 ../2.fq.gz "$@"
}
align -S out.sam &>out.txt
align --no-overlap --no-dovetail -S spike.sam &>spike.txt
