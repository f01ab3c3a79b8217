"""Differential testing of gpualign2 against Bowtie 2."""
