if(GPUALIGN_HAS_CUDA)
  gpualign_part(gpu_key_sorter SOURCES gpu_key_sorter.cu LINK gpualign_device gpualign_sorting)
endif()
