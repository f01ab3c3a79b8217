// Makes blocks of text on many threads and writes them in order.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/byte_buffer.hpp"

namespace gpualign::simulate {

// Appends a block's text to one empty buffer per output.
using BlockMaker = std::function<void(std::size_t block, std::span<ByteBuffer> texts)>;

inline constexpr int kDefaultGzipLevel = 6;

// An empty path is standard output. One that ends in .gz gets a single gzip member.
void write_blocks(const std::vector<std::string>& paths, std::size_t block_count, unsigned threads,
                  const BlockMaker& make_block, int gzip_level = kDefaultGzipLevel);

}  // namespace gpualign::simulate
