add_test(NAME cluster.slurm COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_cluster.py)
add_test(NAME cluster.requests
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_requests.py)
set(environment GPUALIGN_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
    PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts:${PROJECT_SOURCE_DIR}/tests/support)
set_tests_properties(cluster.slurm cluster.requests PROPERTIES
  LABELS cluster ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
