gpualign_part(inflate
  SOURCES bit_reader.cpp block_decoder.cpp block_header.cpp chunk.cpp chunk_scheduler.cpp
          gzip_header.cpp huffman_code.cpp parallel_inflater.cpp serial_inflater.cpp step_table.cpp
  LINK gpualign_util deps::isal ZLIB::ZLIB)
