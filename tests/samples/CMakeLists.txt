gpualign_test(samples SOURCES samples_test.cpp LINK gpualign_samples)
