// Turns any slice of a FASTA file into tokens and packed bases. Slices are scanned in parallel.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "index/fasta/packed_text.hpp"

namespace gpualign::fasta {

struct Token {
  enum class Kind : std::uint8_t {
    kHeader,    // '>'
    kName,      // header text; a header that spans slices has several
    kBases,     // the next `size` of the slice's bases
    kGaps,      // `size` positions that hold no base
    kStrayByte  // ends the scan
  };
  Kind kind = Kind::kHeader;
  std::uint32_t line = 0;  // line ends in the slice before the token
  std::uint32_t size = 0;
  const char* start = nullptr;
};

struct ScannedSlice {
  std::vector<Token> tokens;  // they point into the slice
  PackedText bases;
  std::uint32_t line_ends = 0;
};

// `slice` is shorter than 4 GiB. `result` is overwritten, keeping its memory.
void scan_slice(std::string_view slice, bool starts_in_header, ScannedSlice& result);

// Far quicker than a scan, so that each slice's start state is known before any is scanned.
[[nodiscard]] bool ends_in_header(std::string_view slice, bool starts_in_header);

[[nodiscard]] bool is_gap(char letter);

}  // namespace gpualign::fasta
