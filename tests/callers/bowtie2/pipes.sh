# shellcheck shell=bash
# Pipes and FIFOs, in and out.
bowtie2 -x ../genome -1 <(cat ../1.fq) -2 <(cat ../2.fq.gz) -S /dev/stdout | cat >substituted.sam
gzip -dc ../1.fq.gz | bowtie2 -x ../genome -U /dev/stdin >stdin.sam
mkfifo "$PIPES"/{1,2,sam,un}
cat ../1.fq >"$PIPES/1" &
cat ../2.fq >"$PIPES/2" &
cat "$PIPES/sam" >named.sam &
bowtie2 -p "$N" -x ../genome -1 "$PIPES/1" -2 "$PIPES/2" -S "$PIPES/sam"
cat "$PIPES/un" >un.fq &
bowtie2 -p "$N" -x ../genome -U ../1.fq --un "$PIPES/un" -S /dev/null
wait
