// The geometry of Bowtie's index files. docs/index-format.md describes every field.
#pragma once

#include <cstdint>
#include <string>

namespace gpualign {

// Only a file's extension tells which of the four kinds it is.
struct IndexLayout {
  bool large = false;    // 8-byte words
  bool bowtie2 = false;  // .bt2 and .bt2l

  [[nodiscard]] std::string extension() const {
    return std::string(bowtie2 ? ".bt2" : ".ebwt") + (large ? "l" : "");
  }
  [[nodiscard]] constexpr unsigned word_bytes() const { return large ? 8 : 4; }
  [[nodiscard]] constexpr int line_rate() const { return large ? 7 : 6; }
  [[nodiscard]] constexpr unsigned side_bytes() const { return 16 * word_bytes(); }
  [[nodiscard]] constexpr unsigned side_rows() const { return (bowtie2 ? 48 : 56) * word_bytes(); }

  // A group is the BWT's unit with one set of four counts: a pair of sides, or one side in .bt2.
  [[nodiscard]] constexpr unsigned group_sides() const { return bowtie2 ? 1 : 2; }
  [[nodiscard]] constexpr unsigned group_bytes() const { return group_sides() * side_bytes(); }
  [[nodiscard]] constexpr unsigned group_rows() const { return group_sides() * side_rows(); }
  [[nodiscard]] constexpr std::uint64_t group_count(std::uint64_t text_length) const {
    return text_length / group_rows() + 1;
  }
};

// The header's flags field holds minus the sum of these.
inline constexpr std::int32_t kFlagAlways = 1;
inline constexpr std::int32_t kFlagColorspace = 2;
inline constexpr std::int32_t kFlagWholeMirror = 4;

// A run of A, C, G and T within one reference. The text is all fragments, joined.
struct Fragment {
  std::uint64_t text_start;
  std::uint32_t reference;
  std::uint32_t reference_start;
};

}  // namespace gpualign
