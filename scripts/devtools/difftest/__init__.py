"""The differential tester: one seed gives one case, which Bowtie and gpualign both run."""
