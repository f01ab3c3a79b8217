// How far all occurrences of a seed go on agreeing with the read. Bowtie 2 walks the mirror index
// to the right. Here the text after a range's first and last row tells the same, since the rows
// between them are sorted, and so the mirror need not be loaded.
#pragma once

#include "gpualign/aligners/bowtie2/read_state.hpp"

namespace gpualign::bowtie2 {

class SeedGrowth {
 public:
  GPUALIGN_HD SeedGrowth(const Context& context, Arena& arena, const Mate& mate, Hit& hit)
      : index_(context.index),
        arena_(arena),
        hit_(hit),
        read_(mate.oriented(hit.reverse)),
        length_(mate.seed_length(context.settings)) {
    if (hit.range.size == 1) hit.offset = index_.locate(hit.range.top, arena);
  }

  [[nodiscard]] GPUALIGN_HD u32 left() const {
    const u32 most = lesser<u32>(hit_.start, u32{kFarthest});
    u32 steps = 0;
    if (hit_.offset != kUnknownOffset) {
      while (steps < most && steps < hit_.offset &&
             agrees(hit_.start - 1 - steps, index_.letter(hit_.offset - 1 - steps))) {
        ++steps;
      }
      return steps;
    }
    for (Range range{hit_.range.top, lesser<u64>(hit_.range.size, hit_.kept_rows)}; steps < most;
         ++steps) {
      const Branches branches = index_.branches(range);
      u32 letter = 0;
      while (letter < kN && branches[letter].size != range.size) ++letter;
      if (letter == kN || !agrees(hit_.start - 1 - steps, letter)) break;
      range = branches[letter];
    }
    return steps;
  }

  // Of a range that the seed store cut, the mirror's first rows count. They are the occurrences
  // whose preceding letters sort first, which make up a few whole ranges of longer strings.
  [[nodiscard]] GPUALIGN_HD u32 right() {
    constexpr u32 kDeepestOnGpu = 64;
    reach_ = lesser(read_.length - hit_.start - length_, u32{kFarthest});
    u64 wanted = lesser<u64>(hit_.range.size, hit_.kept_rows);
    Range range = hit_.range;
    Branches branches{};
    for (u32 depth = 0, letter = kN; wanted > 0 && reach_ > 0;) {
      if (range.size > wanted) {
        branches = index_.branches(range);
        letter = 0;
        if (++depth > kDeepestOnGpu && kOnGpu) arena_.overflow();
      } else {
        if (range.size > 0) compare(range, depth);
        wanted -= range.size;
        ++letter;
      }
      if (letter >= kN || arena_.overflowed()) break;
      range = branches[letter];
    }
    return reach_;
  }

 private:
  static constexpr u32 kFarthest = 255;

  [[nodiscard]] GPUALIGN_HD bool agrees(u32 row, u32 letter) const {
    return read_.letter(row) == letter || read_.letter(row) == kN;
  }

  // Shortens the reach by a range whose strings have `depth` letters before the seed.
  GPUALIGN_HD void compare(Range range, u32 depth) {
    GPUALIGN_ROLLED
    for (u32 end = 0; end < lesser<u64>(range.size, 2) && reach_ > 0; ++end) {
      const u64 row = range.top + end * (range.size - 1);
      const u64 after = depth + length_ +
                        (hit_.offset != kUnknownOffset ? hit_.offset : index_.locate(row, arena_));
      if (first_after_ == kUnknownOffset) first_after_ = after;
      u32 steps = 0;
      for (; steps < reach_ && after + steps < index_.length(); ++steps) {
        const u32 letter = index_.letter(after + steps);
        if (!agrees(hit_.start + length_ + steps, letter)) break;
        if (after != first_after_ && letter != index_.letter(first_after_ + steps)) break;
      }
      reach_ = steps;
    }
  }

  TextIndex index_;
  Arena& arena_;
  const Hit& hit_;
  OrientedRead read_;
  u32 length_;
  u32 reach_ = 0;
  u64 first_after_ = kUnknownOffset;
};

}  // namespace gpualign::bowtie2
