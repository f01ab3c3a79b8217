if(GPUALIGN_HAS_CUDA)
  gpualign_part(gpu_key_sorter SOURCES gpu_key_sorter.cu LINK gpualign_runtime gpualign_sorting)
endif()
