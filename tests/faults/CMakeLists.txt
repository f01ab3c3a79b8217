# A sanitizer replaces the same functions as the injector, so the two cannot run together.
set(injector "")
if(NOT GPUALIGN_SANITIZE AND NOT GPUALIGN_FUZZ)
  add_library(fault_injector MODULE injector.cpp)
  target_link_libraries(fault_injector PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(fault_injector PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  set(injector $<TARGET_FILE:fault_injector>)
endif()

foreach(device cpu gpu)
  foreach(topic interrupted injected sheets)
    set(name faults.${device}.${topic})
    add_test(NAME ${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run
                                  --device ${device} --jobs 1 test_${topic})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77
      ENVIRONMENT "GPUALIGN_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};GPUALIGN_INJECTOR=${injector}")
    if(device STREQUAL gpu)
      set_tests_properties(${name} PROPERTIES LABELS gpu RESOURCE_LOCK gpu)
    endif()
  endforeach()
  set_property(TEST faults.${device}.injected APPEND PROPERTY LABELS injected)
endforeach()
