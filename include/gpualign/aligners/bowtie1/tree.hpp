// The tree of mismatches that a pass explores, as it lies in the arena.
#pragma once

#include "gpualign/aligners/bowtie1/arena.hpp"
#include "gpualign/aligners/bowtie1/plan.hpp"

namespace gpualign::bowtie1 {

// A substitution: a depth or read offset, and the text's letter there.
inline constexpr u32 kNoEdit = 1 << 12;
GPUALIGN_HD u32 make_edit(u32 where, u32 letter) {
  return where << 2 | letter;
}
GPUALIGN_HD u32 edit_where(u32 edit) {
  return edit >> 2;
}
GPUALIGN_HD u32 edit_letter(u32 edit) {
  return edit & 3;
}

// Up to three substitutions in the seed, by read offset: what a finder hands to an extension.
class Variant {
 public:
  static constexpr u32 kCapacity = 3;

  [[nodiscard]] GPUALIGN_HD u32 count() const { return static_cast<u32>(bits_ >> 48); }
  [[nodiscard]] GPUALIGN_HD u32 edit(u32 index) const {
    return static_cast<u32>(bits_ >> 16 * index) & 0xffff;
  }
  GPUALIGN_HD void add(u32 edit) {
    assert(count() < kCapacity);
    bits_ += u64{edit} << 16 * count() | u64{1} << 48;
  }

 private:
  u64 bits_ = 0;
};

// What is left to try at one depth of a walk.
struct alignas(8) Choices {
  u16 depth;
  u16 added_cost;  // the penalty, plus kStratumCost within the seed
  u16 quality;     // unrounded
  u16 letters;     // a bit for each letter still to be tried
};

// A depth at which a walk could have taken another letter. The letters' own ranges are not kept:
// looking them up again costs one step, and keeps the arena a third of the size.
template <typename Row>
struct alignas(Arena::kAlignment) Fork {
  Range<Row> range;  // before the letter at this depth
  Choices choices;
};

// A finished walk that left forks. They lie just below it, the deepest last.
struct alignas(Arena::kAlignment) Node {
  u32 parent;
  u32 window;  // the letters at its first 16 depths
  u32 penalty : 17;
  u32 stratum : 2;
  u32 edit : 13;  // by depth; kNoEdit at a root
  u16 fork_count;
  u16 note;  // the engine's own

  // `nth` counts from the deepest fork.
  template <typename Row>
  static GPUALIGN_HD u32 fork_offset(u32 node, u32 nth) {
    return node - (nth + 1) * static_cast<u32>(sizeof(Fork<Row>));
  }

  // Calls `take(nth, choices)` for each fork of this node, which lies at `node`, until it gives
  // false. A GPU fetches kAtOnce forks together, so as to wait for memory once.
  template <typename Row, u32 kAtOnce, typename Take>
  GPUALIGN_HD void for_each_fork(const Arena& arena, u32 node, const Take& take) const {
    constexpr u32 kGroup = kOnGpu ? kAtOnce : 1;
    GPUALIGN_ROLLED
    for (u32 first = 0; first < fork_count; first += kGroup) {
      Choices group[kGroup];
      for (u32 i = 0; i < kGroup; ++i) {
        const u32 nth = lesser<u32>(first + i, fork_count - 1);
        group[i] = arena.at<Fork<Row>>(fork_offset<Row>(node, nth)).choices;
      }
      for (u32 i = 0; i < kGroup; ++i) {
        if (first + i < fork_count && !take(first + i, group[i])) return;
      }
    }
  }
};

// A range that matches the whole read, and the way to it.
template <typename Row>
struct Found {
  Range<Row> range;
  Variant variant;
  Pass pass;
  u32 parent;
  u32 edit;
  u32 length;  // letters eaten
  u32 stratum;
  u32 penalty;

  [[nodiscard]] GPUALIGN_HD u32 cost() const { return stratum * kStratumCost + penalty; }

  // Calls `take` with every substitution, by read offset.
  template <typename Take>
  GPUALIGN_HD void for_each_edit(const Arena& arena, const Take& take) const {
    GPUALIGN_ROLLED
    for (u32 i = 0; i < variant.count(); ++i) take(variant.edit(i));
    u32 node = parent;
    for (u32 next = edit; next != kNoEdit;) {
      take(pass.from_3prime ? make_edit(length - 1 - edit_where(next), edit_letter(next)) : next);
      const Node above = arena.at<Node>(node);
      next = above.edit;
      node = above.parent;
    }
  }

  // For a finder's range.
  [[nodiscard]] GPUALIGN_HD Variant as_variant(const Arena& arena) const {
    Variant result;
    for_each_edit(arena, [&](u32 substitution) { result.add(substitution); });
    return result;
  }
};

}  // namespace gpualign::bowtie1
