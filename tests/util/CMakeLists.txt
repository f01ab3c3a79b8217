gpualign_test(util SOURCES util_test.cpp LINK gpualign_util)
