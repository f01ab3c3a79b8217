gpualign_test(index SOURCES builder/build_test.cpp fasta/parser_test.cpp index_test.cpp
              LINK gpualign_bowtie1_search gpualign_builder)
gpualign_fuzzer(fasta SOURCES fasta/fasta_fuzzer.cpp LINK gpualign_fasta)
gpualign_fuzzer(index SOURCES index_fuzzer.cpp LINK gpualign_bowtie1_search)

foreach(run cpu.SameFiles cpu.RealData cpu.Faults cpu.Inspect gpu.SameFiles gpu.RealData)
  string(REPLACE . ";" arguments ${run})
  add_test(NAME build.${run}
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/builder/with_bowtie.py ${arguments})
  set_tests_properties(build.${run} PROPERTIES
    ENVIRONMENT GPUALIGN_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} SKIP_RETURN_CODE 77)
endforeach()
set_tests_properties(build.gpu.SameFiles build.gpu.RealData PROPERTIES LABELS gpu RESOURCE_LOCK gpu)
