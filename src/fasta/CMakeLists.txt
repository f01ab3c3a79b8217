gpualign_part(fasta SOURCES assembler.cpp parser.cpp scanner.cpp LINK gpualign_util)
