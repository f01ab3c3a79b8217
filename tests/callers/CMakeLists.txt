# The programs as pipelines call them, under Bowtie's names.
function(gpualign_caller_test name tests)
  add_test(NAME callers.${name} COMMAND Python3::Interpreter -B -m unittest ${tests}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(callers.${name} PROPERTIES
    ENVIRONMENT
      "GPUALIGN_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts:${PROJECT_SOURCE_DIR}/tests/support"
    SKIP_REGULAR_EXPRESSION "OK \\(skipped="
    LABELS "${ARGN}")
endfunction()

gpualign_caller_test(pipelines test_pipelines)
gpualign_caller_test(saved_files test_saved_files)
gpualign_caller_test(console test_console)
gpualign_caller_test(mistakes test_mistakes)
gpualign_caller_test(samtools test_tools.Samtools)
foreach(tool Rsem MultiQc Picard)
  string(TOLOWER ${tool} name)
  gpualign_caller_test(${name} test_tools.${tool} tools)
endforeach()
