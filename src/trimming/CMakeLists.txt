gpualign_part(trimming
  SOURCES adapter.cpp adapter_census.cpp adapter_search.cpp bit_search.cpp letter_finder.cpp
          matrix_search.cpp options.cpp pattern.cpp report.cpp statistics.cpp trimmer.cpp
  LINK gpualign_base gpualign_io)
