// The parts of the search's code. The whole is many times the size of a processor's instruction
// cache (32 KB on an H100), so a GPU gives each processor reads that are in the same phase.
#pragma once

#include <cassert>

#include "gpualign/bits.hpp"

namespace gpualign::bowtie2 {

enum class Phase : u8 {
  kEnds,  // the start of a read's search, and its result
  kStages,
  kWholeRead,
  kSeeds,
  kRanking,
  kGrowth,
  kSampling,
  kRows,
  kFill,
  kAnchors,
  kPartners,
  kAny  // of a step that is too short to wait for a phase
};

inline constexpr u32 kPhases = static_cast<u32>(Phase::kAny);

// From a table with an entry for each step up to kLast, in order. Cheaper than a switch on a GPU.
template <auto kLast, Phase... kTable>
GPUALIGN_HD Phase phase_of(decltype(kLast) step) {
  static_assert(sizeof...(kTable) == static_cast<u32>(kLast) + 1);
  static_assert(kPhases < 16 && sizeof...(kTable) <= 16);
  assert(step <= kLast);
  u64 packed = 0;
  u32 shift = 0;
  ((packed |= u64{static_cast<u8>(kTable)} << shift, shift += 4), ...);
  return static_cast<Phase>(packed >> 4 * static_cast<u32>(step) & 15);
}

}  // namespace gpualign::bowtie2
