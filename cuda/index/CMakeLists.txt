if(GPUALIGN_HAS_CUDA)
  gpualign_part(gpu_index SOURCES dense_samples.cu device_index.cu
                          LINK gpualign_index gpualign_runtime)
  gpualign_part(gpu_sorter SOURCES gpu_sorter.cu LINK gpualign_runtime)
else()
  gpualign_part(gpu_sorter SOURCES gpu_sorter_absent.cpp LINK gpualign_runtime)
endif()
