// A table that decodes up to two DEFLATE symbols, and a match's distance too, in one look-up.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "io/inflate/block_header.hpp"

namespace gpualign::inflate {

// One or two literals, a match, or a literal and then a match. Every step is carried out alike, by
// storing two literals and copying kLongestMatch bytes, so FASTQ's random mix of literals and short
// matches costs no mispredicted branches.
struct Step {
  static constexpr unsigned kLongestMatch = 32;

  // The literals lie 16 bits apart, as they will in the output.
  std::uint8_t first_literal = 0;
  std::uint8_t bits = 0;  // 0: the table has no step for these bits
  std::uint8_t second_literal = 0;
  std::uint8_t word_bits = 0;        // the rest of `bits` are added to the distance
  std::uint16_t least_distance = 0;  // at least `match_length`
  std::uint8_t match_length = 0;
  std::uint8_t literal_count = 0;
};

class StepTable {
 public:
  // The table then takes 32 KB; a wider one would not fit the L1 cache.
  static constexpr unsigned kIndexBits = 12;

  void assign(const BlockCodes& codes);

  [[nodiscard]] const Step& operator[](std::uint64_t bits) const {
    return steps_[low_bits(bits, kIndexBits)];
  }

 private:
  struct Single {
    unsigned pattern;
    Step step;
  };

  void list_singles(const BlockCodes& codes);
  void list_matches(const HuffmanCode& distances, unsigned length, unsigned pattern, unsigned bits);

  std::array<Step, 1 << kIndexBits> steps_;
  std::array<std::vector<Single>, kIndexBits + 1> singles_;  // lone literals and matches, by width
};

}  // namespace gpualign::inflate
