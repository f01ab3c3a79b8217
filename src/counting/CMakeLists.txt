gpualign_part(counting
  SOURCES annotation.cpp assignment.cpp count_table.cpp counter.cpp feature_index.cpp
          feature_options.cpp feature_rows.cpp mate_matcher.cpp sample_counts.cpp
  LINK gpualign_io gpualign_sorting ZLIB::ZLIB)
gpualign_unoptimised(feature_options.cpp)
