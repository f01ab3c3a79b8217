gpualign_test(fasta SOURCES parser_test.cpp LINK gpualign_fasta)
gpualign_fuzzer(fasta SOURCES fasta_fuzzer.cpp LINK gpualign_fasta)
