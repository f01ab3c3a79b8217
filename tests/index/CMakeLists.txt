gpualign_test(index SOURCES builder/build_test.cpp fasta/parser_test.cpp index_test.cpp
              LINK gpualign_bowtie1_search gpualign_builder)
gpualign_fuzzer(fasta SOURCES fasta/fasta_fuzzer.cpp LINK gpualign_fasta)
gpualign_fuzzer(index SOURCES index_fuzzer.cpp LINK gpualign_bowtie1_search)
