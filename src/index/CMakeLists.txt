gpualign_part(index
  SOURCES bwt_reader.cpp cross_check.cpp fragment_table.cpp host_index.cpp index_file.cpp index_image.cpp
          locate_index.cpp open_index.cpp
  LINK gpualign_util)
