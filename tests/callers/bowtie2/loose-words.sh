# shellcheck shell=bash
# Arguments that work only because Bowtie 2's script has a shell read them again.
bowtie2 "-x ../genome" "" "--very-fast --local " "-p $N" -U ../1.fq "" >joined.sam
bowtie2 -x '"../genome"' -1 '"../1.fq"' -2 ../2.fq --score-min "'L,0,-0.2'" -k " 2" -X 150.9 >quoted.sam
