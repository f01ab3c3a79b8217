cmake_minimum_required(VERSION 3.22)
project(gpualign VERSION 2.0.0 LANGUAGES C CXX
        DESCRIPTION "GPU short-read aligner with Bowtie 1's indexes, command line and output")

option(GPUALIGN_CUDA "Build the GPU back end if nvcc is found" ON)
option(GPUALIGN_TESTS "Build the tests" ON)
option(GPUALIGN_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
option(GPUALIGN_UNITY "Compile each part and test program as one file, which is faster" ON)
option(GPUALIGN_WERROR "Treat compiler warnings as errors" OFF)
set(GPUALIGN_SANITIZE "" CACHE STRING "Sanitizers for host code: address,undefined or thread")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

file(GLOB_RECURSE parts CONFIGURE_DEPENDS src/*/CMakeLists.txt cuda/*/CMakeLists.txt)
if(GPUALIGN_TESTS)
  enable_testing()
  file(GLOB_RECURSE suites CONFIGURE_DEPENDS tests/*/CMakeLists.txt)
endif()
foreach(list_file IN LISTS parts suites)
  get_filename_component(folder ${list_file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

include(cmake/Install.cmake)
