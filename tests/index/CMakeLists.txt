gpualign_test(index SOURCES index_test.cpp LINK gpualign_build gpualign_search)
gpualign_fuzzer(index SOURCES index_fuzzer.cpp LINK gpualign_search)
