"""Compares one pass with the pipe of cutadapt, the aligner, samtools and featureCounts."""
