gpualign_part(card_choice SOURCES card_choice.cpp device_options.cpp LINK gpualign_base)

if(GPUALIGN_HAS_CUDA)
  gpualign_part(runtime SOURCES device.cpp devices.cpp empty_kernel.cu staging.cpp
                        LINK gpualign_card_choice CUDA::cudart_static)
  target_compile_definitions(gpualign_runtime PUBLIC GPUALIGN_HAS_CUDA)
else()
  gpualign_part(runtime SOURCES devices_absent.cpp LINK gpualign_card_choice)
endif()
