gpualign_test(pipeline SOURCES pipeline_test.cpp progress_bar_test.cpp samples_test.cpp
              LINK gpualign_bowtie1 gpualign_builder)
