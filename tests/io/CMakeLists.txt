gpualign_test(io SOURCES byte_source_test.cpp inflate_test.cpp output_file_test.cpp
              LINK gpualign_io)
gpualign_fuzzer(inflate SOURCES inflate_fuzzer.cpp LINK gpualign_io)
