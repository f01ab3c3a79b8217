if(GPUALIGN_HAS_CUDA)
  gpualign_part(gpu_deflate SOURCES deflate_kernels.cu gpu_block_compressor.cu LINK gpualign_device)
endif()
