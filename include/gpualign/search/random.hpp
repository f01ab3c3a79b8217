#pragma once

#include "gpualign/search/bits.hpp"

namespace gpualign::search {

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

 private:
  GPUALIGN_HD u32 advance() { return state_ = 1664525 * state_ + 1013904223; }

  u32 state_ = 0;
};

}  // namespace gpualign::search
