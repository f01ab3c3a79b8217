// The optional tables that a card derives from an index. Needs no CUDA header.
#pragma once

#include "gpualign/bits.hpp"

namespace gpualign::cuda {

struct DerivedTables {
  u32 kmer_length = 0;         // the range of every string up to this length
  bool dense_samples = false;  // the text offset of every 2^kDenseShift-th row
};

inline constexpr u32 kDenseShift = 2;

// Of one half of the index.
[[nodiscard]] constexpr u64 dense_sample_bytes(u64 text_length, bool large) {
  return ((text_length >> kDenseShift) + 1) * (large ? sizeof(u64) : sizeof(u32));
}

}  // namespace gpualign::cuda
