// A read or pair as the search takes it. The host has evaluated the functions of the read length
// and turned qualities into penalties, so both processors work from the same integers.
#pragma once

#include "gpualign/aligners/bowtie2/settings.hpp"

namespace gpualign::bowtie2 {

struct PackedBase {
  u8 letter;
  u8 penalty;  // against any other letter of A, C, G and T
};

struct PackedMate {
  u16 length;
  u16 n_ceiling;
  u32 seed_interval;
  i16 floor;  // the lowest score accepted
  u8 largest_penalty;
  bool filtered;
};

// The bases of mate 1 follow, then those of mate 2, then padding to a whole word.
struct PackedRead {
  u32 random_seed;
  PackedMate mates[2];  // an unpaired read has a second mate of length 0

  [[nodiscard]] GPUALIGN_HD bool is_pair() const { return mates[1].length != 0; }
  [[nodiscard]] GPUALIGN_HD const PackedBase* bases(u32 mate) const {
    return reinterpret_cast<const PackedBase*>(this + 1) + (mate == 0 ? 0 : mates[0].length);
  }
};

// A read as it would lie along the forward strand. Its positions are called rows.
struct OrientedRead {
  const PackedBase* bases;
  u32 length;
  bool reverse;

  GPUALIGN_HD PackedBase operator[](u32 row) const {
    if (!reverse) return bases[row];
    const PackedBase base = bases[length - 1 - row];
    return {static_cast<u8>(base.letter == kN ? kN : 3 - base.letter), base.penalty};
  }
  [[nodiscard]] GPUALIGN_HD u32 letter(u32 row) const { return (*this)[row].letter; }
};

GPUALIGN_HD i32 column_score(const Scoring& scoring, PackedBase base, u32 reference_letter) {
  if (reference_letter == kN) return -scoring.n_penalty;
  return base.letter == reference_letter ? scoring.bonus : -i32{base.penalty};
}

}  // namespace gpualign::bowtie2
