// Computes fills on one core, a row at a time in vectors.
#pragma once

#include <vector>

#include "base/byte_buffer.hpp"
#include "gpualign/aligners/bowtie2/backtrace.hpp"

namespace gpualign::bowtie2 {

// A matrix takes two bytes for each cell.
inline constexpr u64 kMostCells = u64{1} << 31;

class CpuFiller {
 public:
  // Without `may_use_avx2`, takes the path of processors that lack it.
  explicit CpuFiller(bool may_use_avx2 = true);

  // Throws InputError if the rectangle has more than kMostCells.
  void compute(const Context& context, Fill& fill, Arena& arena);

 private:
  bool uses_avx2_;
  ByteBuffer cells_;
  std::vector<Band> bands_;
  std::vector<u64> window_;
  std::vector<i16> columns_;
  std::vector<Edit> edits_;
  std::vector<u64> candidates_;
  std::vector<CandidateGroup> groups_;
};

}  // namespace gpualign::bowtie2
