gpualign_test(sorting SOURCES sink_test.cpp LINK gpualign_sorting)

if(GPUALIGN_HAS_CUDA)
  gpualign_test(gpu_key_sorter SOURCES gpu_key_sorter_test.cu LABEL gpu
                LINK gpualign_gpu_key_sorter)
endif()
