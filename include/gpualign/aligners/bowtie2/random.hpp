// Bowtie 2's random stream. It steers the search, so every draw that Bowtie 2 makes is made here
// too, even where its value cannot matter.
#pragma once

#include "gpualign/aligners/bowtie2/arena.hpp"

namespace gpualign::bowtie2 {

class Random {
 public:
  Random() = default;
  GPUALIGN_HD explicit Random(u32 seed) : state_(seed) {}

  GPUALIGN_HD u32 draw() {
    fresh_ = false;
    const u32 first = advance();
    return first >> 16 ^ advance();
  }

  GPUALIGN_HD u64 draw64() {
    const u64 high = draw();
    return high << 32 | draw();
  }

  // The stream after so many draws, below 128.
  [[nodiscard]] GPUALIGN_HD Random after(u32 draws) const {
    Random later = *this;
    u32 factor = kFactor;
    u32 term = kTerm;
    for (u32 bit = 1; bit < 128; bit *= 2) {
      term *= factor + 1;
      factor *= factor;
      if ((draws & bit) != 0) later.state_ = factor * later.state_ + term;
    }
    later.fresh_ &= draws == 0;
    return later;
  }

  // As wide as the index's rows.
  GPUALIGN_HD u64 draw_row(bool large) { return large ? draw64() : draw(); }

  // From 0 to 1, both included.
  GPUALIGN_HD float fraction() { return static_cast<float>(draw()) / 4294967296.0F; }

  [[nodiscard]] GPUALIGN_HD bool coin() const { return (state_ >> (fresh_ ? 30 : 0) & 1) != 0; }

  // What one attempt at a backtrace leaves behind.
  GPUALIGN_HD void reseed_after_backtrace(bool wide) { *this = Random(draw() + (wide ? 1 : 2)); }

  // Shuffles each run of equal scores in a sorted list.
  template <typename T>
  GPUALIGN_HD void shuffle_ties(List<T>& list) {
    for (u32 i = 0, run_end = 0; i < list.size(); ++i) {
      while (run_end < list.size() && list[run_end].score == list[i].score) ++run_end;
      if (run_end - i > 1) exchange(list[i], list[i + static_cast<u32>(draw64() % (run_end - i))]);
    }
  }

 private:
  static constexpr u32 kFactor = 1664525;
  static constexpr u32 kTerm = 1013904223;

  GPUALIGN_HD u32 advance() { return state_ = kFactor * state_ + kTerm; }

  u32 state_ = 0;
  bool fresh_ = true;
};

}  // namespace gpualign::bowtie2
