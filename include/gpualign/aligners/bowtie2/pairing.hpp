// Where the mates of a pair may lie.
#pragma once

#include "gpualign/aligners/bowtie2/fill.hpp"

namespace gpualign::bowtie2 {

// Whether a mate on this strand is the left one of a concordant pair.
GPUALIGN_HD bool is_upstream(const PairPolicy& policy, u32 mate, bool reverse) {
  switch (policy.orientation) {
    case Orientation::kForwardReverse: return !reverse;
    case Orientation::kReverseForward: return reverse;
    default: return (mate == 0) != reverse;
  }
}

// For alignments that frame_partner has put on one reference and on fitting strands.
GPUALIGN_HD bool is_concordant(const PairPolicy& policy, const Alignment& first,
                               const Alignment& second) {
  const bool first_leads = is_upstream(policy, 0, first.reverse);
  const Alignment& up = first_leads ? first : second;
  const Alignment& down = first_leads ? second : first;
  const i64 up_end = up.end_position();
  const i64 down_end = down.end_position();
  const i64 fragment = greater(up_end, down_end) - lesser(up.position, down.position);
  const i64 longest = greater<i64>(policy.max_fragment, greater(up.extent, down.extent));
  if (fragment < policy.min_fragment || fragment > longest) return false;
  const bool overlap = up.position < down_end && down.position < up_end;
  if (overlap ? !policy.overlap : down.position < up.position) return false;
  const bool contain = (up.position <= down.position && down_end <= up_end) ||
                       (down.position <= up.position && up_end <= down_end);
  if (contain && !policy.contain) return false;
  return policy.dovetail || (up.position <= down.position && up_end <= down_end);
}

// Frames the search for the other mate near an alignment of mate `anchor`. False if it is empty.
GPUALIGN_HD bool frame_partner(const Context& context, const ReadState& state, u32 anchor,
                               const Alignment& alignment, i32 floor, Fill& fill) {
  const PairPolicy& policy = context.settings.pairs;
  const Mate& other = state.mates[1 - anchor];
  const i64 start = alignment.position;
  const i64 end = start + state.mates[anchor].length();
  const i64 longest =
      greater(policy.max_fragment, greater(state.mates[anchor].length(), other.length()));
  const i64 shortest = greater(policy.min_fragment, 1U);
  i64 first = 0;
  i64 last = 0;
  if (is_upstream(policy, anchor, alignment.reverse)) {
    first = start + shortest - 1;
    if (!policy.overlap) first = greater(first, end);
    first -= other.length() - 1;
    last = start + longest - 1;
  } else {
    first = end - longest;
    last = end - shortest;
    if (!policy.overlap) last = lesser(last, start - 1);
    last += other.length() - 1;
  }
  const i64 reach =
      greater(longest_gap(context.settings.scoring, other, floor), context.settings.padding);
  const bool reverse = alignment.reverse == (policy.orientation == Orientation::kForwardForward);
  return fill.frame(context, other, floor, {alignment.reference, reverse, first - reach},
                    last + reach, first, last);
}

}  // namespace gpualign::bowtie2
