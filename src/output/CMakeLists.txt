gpualign_part(file_roles SOURCES file_roles.cpp LINK gpualign_files)
gpualign_part(output
  SOURCES alignment_output.cpp names.cpp native_formatter.cpp paths.cpp sam_formatter.cpp
          sam_header.cpp
  LINK gpualign_file_roles gpualign_stream gpualign_util deps::hts)
