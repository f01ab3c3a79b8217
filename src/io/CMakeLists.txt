gpualign_part(inflate
  SOURCES inflate/bit_reader.cpp inflate/block_decoder.cpp inflate/block_header.cpp
          inflate/chunk.cpp inflate/chunk_scheduler.cpp inflate/gzip_header.cpp
          inflate/huffman_code.cpp inflate/parallel_inflater.cpp inflate/serial_inflater.cpp
          inflate/step_table.cpp
  LINK gpualign_base deps::isal ZLIB::ZLIB)

gpualign_part(io
  SOURCES block_compressor.cpp byte_source.cpp codec_stream.cpp codecs.cpp file_roles.cpp format.cpp
          gzip_stream.cpp input_file.cpp mapped_writer.cpp output_file.cpp piece_stream.cpp
          plain_stream.cpp temporary_name.cpp
  LINK gpualign_inflate BZip2::BZip2 LibLZMA::LibLZMA deps::hts deps::zstd)
