gpualign_test(output SOURCES output_test.cpp LINK gpualign_output)
