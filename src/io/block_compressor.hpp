// Turns plain bytes into BGZF blocks, the form of BAM files and of compressed text output.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "base/byte_buffer.hpp"

namespace gpualign {

// The plain bytes in a full block, as htslib cuts them.
inline constexpr std::size_t kBgzfPlainBytes = 65280;

// The empty block that ends a BGZF file.
inline constexpr std::string_view kBgzfEndMarker{
    "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0", 28};

class BlockCompressor {
 public:
  virtual ~BlockCompressor() = default;

  // Appends to `out` a block for every kBgzfPlainBytes of `plain`, and a shorter one for what is
  // left; no bytes give no block. Gives each block's whole compressed size, in order.
  // Any number of threads may call at once, best with a few MB each.
  virtual std::vector<std::uint32_t> compress(std::string_view plain, ByteBuffer& out) = 0;
};

// Compresses on the calling thread. `level` is 0 (stored) to 9, or -1 for htslib's default.
[[nodiscard]] std::unique_ptr<BlockCompressor> make_cpu_block_compressor(int level);

}  // namespace gpualign
