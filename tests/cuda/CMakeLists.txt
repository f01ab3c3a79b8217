gpualign_test(tables SOURCES memory_plan_test.cpp sample_walk_test.cpp slice_length_test.cpp
              LINK gpualign_bowtie1_gpu gpualign_builder)

gpualign_test(choice SOURCES choice_test.cpp ${PROJECT_SOURCE_DIR}/src/pipeline/device_choice.cpp
              LINK gpualign_card_choice)

gpualign_test(gpu SOURCES backend_test.cpp fault_test.cpp LABEL gpu
              LINK gpualign_bowtie1 gpualign_builder)
if(GPUALIGN_HAS_CUDA)
  target_sources(gpu_test PRIVATE blame_test.cu machine_test.cu traps.cu)
  target_link_options(gpu_test PRIVATE
    LINKER:--wrap=cudaMalloc,--wrap=cudaHostRegister,--wrap=cudaEventElapsedTime
    LINKER:--wrap=cudaDriverGetVersion,--wrap=cudaSetDevice)
endif()
