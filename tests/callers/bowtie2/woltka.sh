# shellcheck shell=bash
# The protocol of Woltka and SHOGUN.
align() {
  bowtie2 -p "$N" -x ../genome --seed 42 --very-sensitive -k 16 --np 1 --mp 1,1 --rdg 0,1 --rfg 0,1 \
    --score-min L,0,-0.05 --no-head --no-unal "$@"
}
align -f ../2.fa >fasta.sam
align -q --interleaved ../interleaved.fq --no-exact-upfront --no-1mm-upfront >pairs.sam
