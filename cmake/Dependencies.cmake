# Third-party libraries, each as an imported target.

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(BZip2 REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_program(HELP2MAN help2man REQUIRED)

# For libraries that ship no CMake package on every supported system.
function(gpualign_import target header library)
  find_path(${library}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${library}_LIBRARY ${library} REQUIRED)
  add_library(${target} UNKNOWN IMPORTED)
  set_target_properties(${target} PROPERTIES
    IMPORTED_LOCATION ${${library}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${library}_INCLUDE_DIR})
endfunction()

gpualign_import(deps::hts htslib/sam.h hts)
gpualign_import(deps::isal isa-l/igzip_lib.h isal)
gpualign_import(deps::zstd zstd.h zstd)
gpualign_import(deps::csv csv.h csv)
gpualign_import(deps::divsufsort divsufsort.h divsufsort)
gpualign_import(deps::divsufsort64 divsufsort64.h divsufsort64)

if(GPUALIGN_TESTS)
  find_package(GTest REQUIRED)
  include(GoogleTest)
endif()
