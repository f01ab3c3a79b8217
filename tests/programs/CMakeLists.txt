gpualign_test(compare SOURCES compare_test.cpp LINK gpualign_compare ZLIB::ZLIB)
