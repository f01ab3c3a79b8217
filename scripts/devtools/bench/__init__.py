"""The benchmark: named workloads, timed against Bowtie and the I/O floor."""
