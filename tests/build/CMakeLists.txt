gpualign_test(build SOURCES build_test.cpp LINK gpualign_build)
