gpualign_part(stream
  SOURCES byte_source.cpp codec_stream.cpp codecs.cpp format.cpp gzip_stream.cpp input_file.cpp
          piece_stream.cpp plain_stream.cpp
  LINK gpualign_inflate gpualign_util BZip2::BZip2 LibLZMA::LibLZMA deps::zstd)
