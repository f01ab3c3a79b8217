// Pairs without --best: within one orientation the mates alternate, each with its own source of
// ranges. These rules decide which ranges become anchors and in what order, and so which pair
// is printed. They are also why -m is inexact for such pairs.
#pragma once

#include "gpualign/aligners/bowtie1/range_source.hpp"

namespace gpualign::bowtie1 {

// Lives in the arena. Side 0 is the upstream mate.
template <typename Row>
struct MateAlternation {
  static constexpr u32 kNeither = 2;
  // A range with more rows than this waits until the other mate is known to align at all.
  static constexpr u32 kSetAsideAbove = 3;

  u64 tallies[2] = {};  // rows yielded
  u32 sources[2] = {};
  u32 side = 0;               // whose source is running
  u32 aside_side = kNeither;  // whose range is in `aside`
  u32 aside_is_next = 0;      // `aside` is emitted before any further round
  Found<Row> aside{};

  // Gives the next round's source, or 0 if the orientation is over.
  GPUALIGN_HD u32 choose(const Arena& arena) {
    const bool upstream_done = arena.at<RangeSource<Row>>(sources[0]).finished();
    const bool downstream_done = arena.at<RangeSource<Row>>(sources[1]).finished();
    if (upstream_done && downstream_done) return 0;
    side = !upstream_done && (tallies[0] < tallies[1] || downstream_done) ? 0 : 1;
    const bool other_done = side == 0 ? downstream_done : upstream_done;
    return other_done && tallies[1 - side] == 0 ? 0 : sources[side];
  }

  enum class Verdict : u32 { kEmit, kSetAside, kEndOrientation };

  // Judges the range that the round yielded, and may exchange it for one that goes first.
  GPUALIGN_HD Verdict take(const SearchPlan& plan, Found<Row>& found) {
    const u64 own = tallies[side] += found.range.size();
    const u64 other = tallies[1 - side];
    if (other == 0 && own > kSetAsideAbove) {
      aside = found;
      aside_side = side;
      return Verdict::kSetAside;
    }
    if (plan.hit_limit != kUnlimited && lesser(own, other) > plan.hit_limit) {
      return Verdict::kEndOrientation;
    }
    if (aside_side == 1 - side) {
      aside_side = kNeither;
      aside_is_next = 1;
      if (other < own) {
        const Found<Row> later = found;
        found = aside;
        aside = later;
      }
    }
    return Verdict::kEmit;
  }
};

}  // namespace gpualign::bowtie1
