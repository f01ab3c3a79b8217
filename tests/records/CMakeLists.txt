gpualign_test(records SOURCES output_test.cpp LINK gpualign_bowtie1)
