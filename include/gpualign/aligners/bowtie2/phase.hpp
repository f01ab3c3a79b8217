// The parts of the search's code. The whole is several times the size of a GPU's instruction
// cache, so the warps of a processor work on reads that are in the same phase.
#pragma once

#include "gpualign/bits.hpp"

namespace gpualign::bowtie2 {

enum class Phase : u8 {
  kEnds,  // the start of a read's search, and its result
  kWholeRead,
  kSeeds,
  kGrowth,
  kRows,
  kFill,
  kAlignments,
  kAny  // of a step that is too short to wait for a phase
};

inline constexpr u32 kPhases = static_cast<u32>(Phase::kAny);

}  // namespace gpualign::bowtie2
