gpualign_test(bowtie1 SOURCES branch_heap_test.cpp command_test.cpp ranking_test.cpp search_test.cpp
              LINK gpualign_bowtie1 gpualign_builder)

# No result shows whether the compiler kept the prefetches, on which the CPU's speed rests.
add_test(NAME search.CpuBackEndPrefetches COMMAND ${CMAKE_OBJDUMP} -d $<TARGET_FILE:gpualign_bowtie1_search>)
set_tests_properties(search.CpuBackEndPrefetches PROPERTIES PASS_REGULAR_EXPRESSION "\t(prefetcht0|prfm)")
