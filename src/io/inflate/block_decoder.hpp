// Decodes DEFLATE blocks into 16-bit cells, so that matches can copy bytes that are not known yet.
#pragma once

#include <cstdint>

#include "io/inflate/bit_reader.hpp"
#include "io/inflate/block_header.hpp"
#include "io/inflate/step_table.hpp"

namespace gpualign::inflate {

using Cell = std::uint16_t;

// How far back a match can reach.
inline constexpr std::size_t kWindowBytes = 32 << 10;

struct CellOutput {
  // The decoder may write this many cells past `limit`.
  static constexpr std::size_t kSlack = 320;

  const Cell* history = nullptr;  // matches may copy from here on
  Cell* next = nullptr;
  const Cell* limit = nullptr;
};

class BlockDecoder {
 public:
  // Decodes the block at the reader. False if it is invalid or cut, or if it does not fit.
  [[nodiscard]] bool decode(BitReader& reader, CellOutput& output);

 private:
  [[nodiscard]] bool decode_symbols(BitReader& reader, CellOutput& output) const;
  [[nodiscard]] bool decode_symbols_with_avx2(BitReader& reader, CellOutput& output) const;

  BlockCodes codes_;
  bool codes_are_fixed_ = false;
  StepTable steps_;
};

}  // namespace gpualign::inflate
