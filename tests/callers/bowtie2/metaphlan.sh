# shellcheck shell=bash
# MetaPhlAn 4.2, on an index of many short sequences.
bowtie2 -h >/dev/null
[[ $(bowtie2-build --usage 2>&1) == *threads* ]]
bowtie2-build --quiet --large-index --threads "$N" -f ../2.fa markers
bowtie2-inspect -n markers >names.txt
align() {
  bowtie2 --seed 1992 --quiet --no-unal --very-sensitive -S - -U - -x markers -p "$N" "$@"
}
gzip -dc ../1.fq.gz | align | cat >fastq.sam
align -f <../2.fa | cat >fasta.sam
