// One gzip member, as sequencers write, from blocks that are compressed on many threads.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/output_file.hpp"

namespace gpualign::simulate {

struct DeflatedBlock {
  std::string bytes;  // they end on a byte boundary, and not the stream
  std::uint32_t crc = 0;
  std::uint32_t text_bytes = 0;
};

[[nodiscard]] DeflatedBlock deflate_block(std::string_view text, int level);

class GzipMember {
 public:
  explicit GzipMember(OutputFile& output);
  void append(const DeflatedBlock& block);
  void finish();

 private:
  OutputFile& output_;
  std::uint32_t crc_ = 0;
  std::uint32_t text_bytes_ = 0;  // modulo 2^32, as the trailer holds it
};

}  // namespace gpualign::simulate
