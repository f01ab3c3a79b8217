gpualign_test(stream SOURCES byte_source_test.cpp LINK gpualign_stream)
