gpualign_test(pipeline SOURCES pipeline_test.cpp
              LINK gpualign_build gpualign_cpu gpualign_pipeline)
