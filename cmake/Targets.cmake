# The three kinds of target. Each takes SOURCES and LINK lists.

add_library(gpualign_headers INTERFACE)
target_include_directories(gpualign_headers INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
target_compile_definitions(gpualign_headers INTERFACE GPUALIGN_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpualign_headers INTERFACE Threads::Threads)

# A part of the product: the static library gpualign_<name>.
function(gpualign_part name)
  cmake_parse_arguments(arg "" "" "SOURCES;LINK" ${ARGN})
  add_library(gpualign_${name} STATIC ${arg_SOURCES})
  target_link_libraries(gpualign_${name} PUBLIC gpualign_headers ${arg_LINK})
  set_target_properties(gpualign_${name} PROPERTIES
    UNITY_BUILD ${GPUALIGN_UNITY} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# For code that runs once, where the optimiser takes long over a library's templates.
function(gpualign_unoptimised)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS -O0)
endfunction()

# A GoogleTest program: tests/bin/<name>_test in the build folder. LABEL is for CTest.
function(gpualign_test name)
  cmake_parse_arguments(arg "" "LABEL" "SOURCES;LINK" ${ARGN})
  add_executable(${name}_test ${arg_SOURCES})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE gpualign_headers ${arg_LINK} GTest::gmock_main)
  # Optimising test bodies costs more time than it saves.
  target_compile_options(${name}_test PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-O0>")
  set_target_properties(${name}_test PROPERTIES
    UNITY_BUILD ${GPUALIGN_UNITY} UNITY_BUILD_BATCH_SIZE 0
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  if(arg_LABEL)
    set(labelled PROPERTIES LABELS ${arg_LABEL})
  endif()
  # A printed parameter can hold an address, which would rename its test in every build.
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES ${labelled})
endfunction()

# A libFuzzer program, built only with GPUALIGN_FUZZ: tests/bin/<name>_fuzzer.
function(gpualign_fuzzer name)
  cmake_parse_arguments(arg "" "" "SOURCES;LINK" ${ARGN})
  if(GPUALIGN_FUZZ)
    add_executable(${name}_fuzzer ${arg_SOURCES})
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
    set_target_properties(${name}_fuzzer PROPERTIES
      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  else()
    # Compiled in every build, so that it cannot rot.
    add_library(${name}_fuzzer OBJECT ${arg_SOURCES})
  endif()
  target_include_directories(${name}_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_fuzzer PRIVATE gpualign_headers ${arg_LINK})
endfunction()
