gpualign_test(bowtie2 SOURCES search_test.cpp team_test.cpp
              LINK gpualign_bowtie2_search gpualign_builder)
if(GPUALIGN_HAS_CUDA)
  gpualign_test(bowtie2_gpu SOURCES gpu_test.cpp LABEL gpu
                LINK gpualign_bowtie2_gpu gpualign_builder)
endif()
