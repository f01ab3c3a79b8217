gpualign_test(counting SOURCES counting_test.cpp LINK gpualign_counting)
