# The simulator, the differential tester, the benchmark and the demo.
file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(path IN LISTS modules)
  get_filename_component(module ${path} NAME_WE)
  string(REPLACE test_ scripts. name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -m unittest -v ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "GPUALIGN_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts")
endforeach()
