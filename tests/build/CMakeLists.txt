gpualign_test(build SOURCES build_test.cpp LINK gpualign_build)

foreach(run cpu.SameFiles cpu.RealData cpu.Faults cpu.Inspect gpu.SameFiles gpu.RealData)
  string(REPLACE . ";" arguments ${run})
  add_test(NAME build.${run}
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/with_bowtie.py ${arguments})
  set_tests_properties(build.${run} PROPERTIES
    ENVIRONMENT GPUALIGN_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} SKIP_RETURN_CODE 77)
endforeach()
set_tests_properties(build.gpu.SameFiles build.gpu.RealData PROPERTIES LABELS gpu RESOURCE_LOCK gpu)
