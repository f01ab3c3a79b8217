# shellcheck shell=bash
# Bismark 0.24: three-letter genomes, and aligners whose outputs are read in step.
[[ $(bowtie2 --version) =~ bowtie.*[[:space:]]+version[[:space:]]+([0-9]+\.[0-9]+\.[0-9]+) ]]
echo "${BASH_REMATCH[1]}"
sed '/^>/! y/C/T/' ../genome.fa >CT.fa
sed '/^>/! y/G/A/' ../genome.fa >GA.fa
bowtie2-build -f CT.fa BS_CT &>/dev/null &
bowtie2-build -f GA.fa BS_GA &>/dev/null
wait $!
sed '2~4 y/C/T/' ../1.fq >1.fq
sed '2~4 y/G/A/' ../2.fq >2.fq
align() {
  bowtie2 -q --score-min L,0,-0.2 -p "$N" --reorder --ignore-quals --no-mixed --no-discordant \
    --dovetail --maxins 500 "$1" -x "$2" -1 1.fq -2 2.fq 2>"$2$1.log" | grep -v '^@'
}
paste <(align --norc BS_CT) <(align --nofw BS_GA) <(align --nofw BS_CT) <(align --norc BS_GA)
