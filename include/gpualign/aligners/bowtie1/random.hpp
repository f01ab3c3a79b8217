#pragma once

#include "gpualign/bits.hpp"

namespace gpualign::bowtie1 {

// Bowtie's random stream. Which of several equal hits is printed depends on every draw, so a
// draw that Bowtie makes must be made here too, even where its value cannot matter.
class Random {
 public:
  Random() = default;
  GPUALIGN_HD explicit Random(u32 seed) : state_(seed) {}

  GPUALIGN_HD u32 draw() {
    const u32 first = advance();
    return first >> 16 ^ advance();
  }

  GPUALIGN_HD bool toss() { return (draw() & 0x1000) != 0; }

  // As `count` tosses, in logarithmic time. Gives the number of the last true one, from 1, or 0.
  GPUALIGN_HD u32 last_true_toss(u32 count) {
    skip(2 * count);
    Random earlier = *this;
    GPUALIGN_ROLLED
    for (; count > 0; --count) {
      earlier.retreat();
      earlier.retreat();
      if (Random(earlier).toss()) break;
    }
    return count;
  }

 private:
  static constexpr u32 kFactor = 1664525;
  static constexpr u32 kInverseFactor = 4276115653;
  static constexpr u32 kIncrement = 1013904223;
  static_assert(kFactor * kInverseFactor == 1);

  GPUALIGN_HD u32 advance() { return state_ = kFactor * state_ + kIncrement; }
  GPUALIGN_HD void retreat() { state_ = (state_ - kIncrement) * kInverseFactor; }

  // Two steps of a linear map are one step of another.
  GPUALIGN_HD void skip(u32 steps) {
    GPUALIGN_ROLLED
    for (u32 factor = kFactor, increment = kIncrement; steps > 0; steps /= 2) {
      if (steps % 2 != 0) state_ = factor * state_ + increment;
      increment *= factor + 1;
      factor *= factor;
    }
  }

  u32 state_ = 0;
};

}  // namespace gpualign::bowtie1
