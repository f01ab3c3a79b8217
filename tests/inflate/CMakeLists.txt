gpualign_test(inflate SOURCES inflate_test.cpp LINK gpualign_stream)
gpualign_fuzzer(inflate SOURCES inflate_fuzzer.cpp LINK gpualign_stream)
