gpualign_part(card_choice SOURCES card_choice.cpp)
target_include_directories(gpualign_card_choice PUBLIC .)

if(GPUALIGN_HAS_CUDA)
  # The runtime is linked by itself first, so that only its allocations go to runtime_allocations.cu.
  add_custom_command(OUTPUT cuda_runtime.o DEPENDS $<TARGET_FILE:CUDA::cudart_static>
    COMMAND ${CMAKE_LINKER} -r --wrap=malloc --wrap=calloc --wrap=realloc --wrap=strdup
            --whole-archive $<TARGET_FILE:CUDA::cudart_static> -o cuda_runtime.o)
  gpualign_part(device SOURCES device.cu devices.cu runtime_allocations.cu cuda_runtime.o
                       LINK gpualign_card_choice gpualign_util CUDA::cudart_static)
  target_include_directories(gpualign_device PUBLIC .)
  target_compile_definitions(gpualign_device PUBLIC GPUALIGN_HAS_CUDA)
else()
  gpualign_part(device SOURCES devices_absent.cpp LINK gpualign_util)
endif()

file(GLOB gpu_parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS gpu_parts)
  get_filename_component(folder ${list_file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
