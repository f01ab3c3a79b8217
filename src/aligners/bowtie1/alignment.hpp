// What the search found, in the form that the output takes.
#pragma once

#include <cstdint>
#include <span>

namespace gpualign::bowtie1 {

struct Mismatch {
  std::uint16_t read_offset;  // from the read's 5' end
  char reference_base;        // as on the forward strand
};

struct Alignment {
  std::uint32_t reference = 0;
  std::uint32_t position = 0;  // leftmost base, from 0
  bool reverse = false;
  std::uint8_t mate = 0;  // in a pair: 0 for mate 1, 1 for mate 2
  std::uint8_t stratum = 0;
  std::uint64_t other_hits = 0;          // native column 7
  std::span<const Mismatch> mismatches;  // by rising read_offset
};

// Where one printed alignment, or pair of them, stands among those of its read.
struct HitOrdinal {
  std::uint64_t index = 0;  // from 0
  std::uint64_t count = 1;  // printed for this read
  bool sampled = false;     // chosen by -M
};

enum class ReadFate : std::uint8_t { kAligned, kUnaligned, kSuppressed, kSampled };

}  // namespace gpualign::bowtie1
