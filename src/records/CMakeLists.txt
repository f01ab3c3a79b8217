gpualign_part(records
  SOURCES encoder.cpp file_sink.cpp names.cpp outputs.cpp paths.cpp sam_header.cpp
  LINK gpualign_io deps::hts)
