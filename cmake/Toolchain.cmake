# Languages, warnings and sanitizers.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# For tests and sanitizers: assertions are on, the standard library's too. Kernels are compiled only
# for their errors and warnings.
set(CMAKE_CXX_FLAGS_CHECKED "-O1 -D_GLIBCXX_ASSERTIONS")
set(CMAKE_CUDA_FLAGS_CHECKED "-DNDEBUG -Xcicc=-O0")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

set(GPUALIGN_HAS_CUDA OFF)
if(GPUALIGN_CUDA)
  if(NOT CMAKE_CUDA_COMPILER)
    unset(CMAKE_CUDA_COMPILER CACHE)
  endif()
  include(CheckLanguage)
  check_language(CUDA)
  # Enabling the language fails outright if nvcc does not know an architecture, so ask it first.
  set(nvcc_version 0)
  if(CMAKE_CUDA_COMPILER)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE banner ERROR_QUIET)
    if(banner MATCHES "release ([0-9]+\\.[0-9]+)")
      set(nvcc_version ${CMAKE_MATCH_1})
    endif()
  endif()
  if(nvcc_version VERSION_LESS 12)
    if(CMAKE_CUDA_COMPILER)
      message(NOTICE "gpualign: ${CMAKE_CUDA_COMPILER} is not nvcc 12 or later; "
                     "set CUDACXX to one that is")
    endif()
    # So that the next run looks again.
    unset(CMAKE_CUDA_COMPILER CACHE)
  else()
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND "$ENV{CUDAARCHS}" STREQUAL "")
      # Code also runs on later cards of its major version. Any others compile sm_90's PTX.
      set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
      if(nvcc_version VERSION_GREATER_EQUAL 12.8)
        list(APPEND CMAKE_CUDA_ARCHITECTURES 100-real 120-real)
      endif()
    endif()
    enable_language(CUDA)
    set(GPUALIGN_HAS_CUDA ON)
    find_package(CUDAToolkit REQUIRED)
    # CMake learned nvcc's C++20 flag only in 3.25.2, after Debian 12's.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA_STANDARD 20)
  endif()
endif()
if(NOT GPUALIGN_HAS_CUDA)
  message(NOTICE "gpualign: building without nvcc, so with the CPU back end only")
endif()

add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra;--expt-relaxed-constexpr;-lineinfo>")
if(GPUALIGN_WERROR)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Werror>")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 warns falsely about `"text" + std::string` (GCC bug 105329).
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>")
endif()

if(GPUALIGN_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${GPUALIGN_SANITIZE};-fno-sanitize-recover=all;-g1>")
  add_link_options(-fsanitize=${GPUALIGN_SANITIZE})
  # These halve the time to compile. A bad pointer that is used still stops AddressSanitizer.
  add_compile_options(
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=asan-instrumentation-with-call-threshold=0>"
    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-sanitize=null,pointer-overflow,object-size>")
endif()
if(GPUALIGN_FUZZ)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=fuzzer-no-link>")
endif()
