# A sanitizer replaces the same functions as the injector, so the two cannot run together.
if(NOT GPUALIGN_SANITIZE AND NOT GPUALIGN_FUZZ)
  add_library(fault_injector MODULE injector.cpp)
  target_link_libraries(fault_injector PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(fault_injector PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endif()
