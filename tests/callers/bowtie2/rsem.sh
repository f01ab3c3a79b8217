# shellcheck shell=bash
# RSEM 1.3.3.
bowtie2-build -f --threads "$N" -q ../genome.fa ref
align() {
  bowtie2 -q --phred33 --sensitive --dpad 0 --gbar 99999999 --mp 1,1 --np 1 --score-min L,0,-0.1 \
    -p "$N" -k 200 -x ref "$@"
}
align -I 1 -X 1000 --no-mixed --no-discordant --norc -1 ../1.fq,../1.fq -2 ../2.fq,../2.fq >pairs.sam
align --nofw --quiet -U ../1.fq,../2.fq | cat >single.sam
