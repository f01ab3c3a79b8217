gpualign_test(bowtie1 SOURCES branch_heap_test.cpp command_test.cpp ranking_test.cpp
                              read_packing_test.cpp search_test.cpp
              LINK gpualign_bowtie1 gpualign_builder)
