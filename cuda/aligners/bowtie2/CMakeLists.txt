if(GPUALIGN_HAS_CUDA)
  gpualign_part(bowtie2_gpu SOURCES card.cpp gpu_backend.cpp search_kernel.cu
                            LINK gpualign_bowtie2_search gpualign_gpu_index)
else()
  gpualign_part(bowtie2_gpu SOURCES gpu_backend_absent.cpp
                            LINK gpualign_bowtie2_search gpualign_runtime)
endif()
