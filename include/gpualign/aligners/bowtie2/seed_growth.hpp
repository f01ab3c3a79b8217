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
    if (hit_.offset != kUnknownOffset) return left_in_text(lesser<u64>(most, hit_.offset));
    u32 steps = 0;
    for (Range range{hit_.range.top, lesser<u64>(hit_.range.size, hit_.kept_rows)}; steps < most;
         ++steps) {
      const u32 letter = read_.letter(hit_.start - 1 - steps);
      const Range next =
          index_.branch(range, letter == kN ? index_.letter_before(range.top) : letter);
      if (next.size != range.size) break;
      range = next;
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
        if (++depth > kDeepestOnGpu && kOnGpu) {
          arena_.overflow();
          break;
        }
      } else {
        if (range.size > 0) compare(range, depth);
        wanted -= range.size;
        ++letter;
      }
      if (letter >= kN) break;
      range = branches[letter];
    }
    return reach_;
  }

 private:
  static constexpr u32 kFarthest = 255;

  // Among sixteen rows, as LetterWord marks them. An N of the read agrees with any letter.
  [[nodiscard]] GPUALIGN_HD u32 disagreements(u32 row, u32 letters) const {
    const LetterWord ours = read_.word_at(row);
    return LetterWord::differences(ours.letters, letters) & ~ours.ns;
  }

  [[nodiscard]] GPUALIGN_HD u32 left_in_text(u32 most) const {
    GPUALIGN_ROLLED
    for (u32 steps = 0; steps < most;) {
      const u32 count = lesser(most - steps, u32{LetterWord::kRows});
      steps += count;
      const u32 stops = disagreements(hit_.start - steps, index_.word_at(hit_.offset - steps)) &
                        first_letters(count);
      if (stops != 0) return steps - 1 - floor_log2(stops) / 2;
    }
    return most;
  }

  // Shortens the reach by a range whose strings have `depth` letters before the seed.
  GPUALIGN_HD void compare(Range range, u32 depth) {
    GPUALIGN_ROLLED
    for (u32 end = 0; end < lesser<u64>(range.size, 2) && reach_ > 0; ++end) {
      const u64 row = range.top + end * (range.size - 1);
      const u64 after = depth + length_ +
                        (hit_.offset != kUnknownOffset ? hit_.offset : index_.locate(row, arena_));
      if (first_after_ == kUnknownOffset) first_after_ = after;
      reach_ = lesser<u64>(reach_, index_.length() - lesser(after, index_.length()));
      GPUALIGN_ROLLED
      for (u32 steps = 0; steps < reach_; steps += LetterWord::kRows) {
        const u32 letters = index_.word_at(after + steps);
        const u32 stops = disagreements(hit_.start + length_ + steps, letters) |
                          LetterWord::differences(letters, index_.word_at(first_after_ + steps));
        if (stops != 0) reach_ = lesser(reach_, steps + lowest_bit(stops) / 2);
      }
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
