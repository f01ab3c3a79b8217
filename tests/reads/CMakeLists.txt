gpualign_test(reads SOURCES formats_test.cpp batches_test.cpp format_suite_test.cpp
              LINK gpualign_reads ZLIB::ZLIB)
gpualign_fuzzer(reads SOURCES reads_fuzzer.cpp LINK gpualign_reads)
