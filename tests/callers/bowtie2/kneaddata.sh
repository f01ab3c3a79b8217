# shellcheck shell=bash
# KneadData 0.12.4, with two databases at once.
align() {
  bowtie2 --threads "$N" --very-sensitive-local --phred33 "$@"
}
align -x ../genome -S strict.sam --no-head -U ../1.fq,../2.fq --reorder 2>strict.log &
align -x ../large -1 ../1.fq -2 ../2.fq --un-conc clean_%.fastq --al-conc contam_%.fastq -S /dev/null
wait $!
align -x ../genome -U ../1.fq --un clean.fastq --al contam.fastq -S /dev/null
