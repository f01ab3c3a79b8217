# shellcheck shell=bash
# ENCODE's ATAC-seq pipeline.
bowtie2 -X2000 --mm --threads "$N" -x ../genome -1 ../1.fq.gz -2 ../2.fq.gz 2>best.log >best.sam
bowtie2 -k 5 -X2000 --mm --threads "$N" -x ../genome -1 ../1.fq.gz -2 ../2.fq.gz 2>k.log >k.sam
