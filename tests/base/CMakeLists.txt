gpualign_test(base SOURCES base_test.cpp LINK gpualign_base)
