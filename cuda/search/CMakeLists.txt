if(GPUALIGN_HAS_CUDA)
  set(sources dense_samples.cu device_index.cu device_locator.cu gpu_backend.cu job_table.cu
              search_driver.cu search_kernels.cu search_memory.cu staging.cu)
else()
  set(sources gpu_backend_absent.cpp)
endif()
gpualign_part(gpu SOURCES ${sources} memory_plan.cpp
                  LINK gpualign_device gpualign_index gpualign_search)
target_include_directories(gpualign_gpu PUBLIC ..)
