// The headers of DEFLATE blocks (RFC 1951, section 3.2), and the search for one.
#pragma once

#include <cstdint>

#include "io/inflate/bit_reader.hpp"
#include "io/inflate/huffman_code.hpp"

namespace gpualign::inflate {

enum class BlockType { kStored, kFixed, kDynamic, kReserved };

// A block starts with one bit that marks its member's last, and two for its type.
inline constexpr unsigned kBlockPrefixBits = 3;
[[nodiscard]] constexpr bool is_final_block(std::uint64_t bits) {
  return (bits & 1) != 0;
}
[[nodiscard]] constexpr BlockType block_type(std::uint64_t bits) {
  return static_cast<BlockType>(bits >> 1 & 3);
}

// Symbols below kEndOfBlock are literals, and those above are lengths of matches.
inline constexpr unsigned kEndOfBlock = 256;
inline constexpr unsigned kLiteralSymbols = 286;
inline constexpr unsigned kDistanceSymbols = 30;

// The values of a length or distance symbol: `least` plus what its extra bits say.
struct ValueRange {
  unsigned least;
  unsigned extra_bits;
};

[[nodiscard]] constexpr ValueRange length_range(unsigned symbol) {
  const unsigned rank = symbol - kEndOfBlock - 1;
  if (symbol == kLiteralSymbols - 1) return {258, 0};
  if (rank < 4) return {3 + rank, 0};
  const unsigned extra_bits = rank / 4 - 1;
  return {3 + ((4 + rank % 4) << extra_bits), extra_bits};
}

[[nodiscard]] constexpr ValueRange distance_range(unsigned symbol) {
  if (symbol < 2) return {1 + symbol, 0};
  const unsigned extra_bits = symbol / 2 - 1;
  return {1 + ((2 + symbol % 2) << extra_bits), extra_bits};
}

struct BlockCodes {
  HuffmanCode literals;
  HuffmanCode distances;

  void assign_fixed();
  // Reads what follows a dynamic block's prefix; false if it is invalid.
  [[nodiscard]] bool read_dynamic(BitCursor& cursor);
};

// Moves the reader on to the first place before `limit_bit` that holds a valid dynamic block's
// header. Such a place may also lie inside a block, by chance or in stored data.
[[nodiscard]] bool find_dynamic_block(BitReader& reader, std::uint64_t limit_bit);

}  // namespace gpualign::inflate
