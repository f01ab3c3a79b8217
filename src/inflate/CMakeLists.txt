gpualign_part(inflate
  SOURCES gzip_header.cpp serial_inflater.cpp
  LINK gpualign_util deps::isal ZLIB::ZLIB)
