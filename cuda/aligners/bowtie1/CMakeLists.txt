if(GPUALIGN_HAS_CUDA)
  gpualign_part(bowtie1_gpu
    SOURCES device_locator.cu gpu_backend.cpp job_table.cpp memory_plan.cpp search_driver.cpp
            search_kernels.cu search_memory.cpp
    LINK gpualign_bowtie1_search gpualign_gpu_index)
else()
  gpualign_part(bowtie1_gpu SOURCES gpu_backend_absent.cpp memory_plan.cpp
                            LINK gpualign_bowtie1_search gpualign_runtime)
endif()
