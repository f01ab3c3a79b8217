gpualign_test(trimming SOURCES search_test.cpp trimmer_test.cpp LINK gpualign_trimming)
