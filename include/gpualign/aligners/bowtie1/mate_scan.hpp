// Looks for the other mate directly in the text, near an anchor.
#pragma once

#include "gpualign/aligners/bowtie1/text_mismatches.hpp"
#include "gpualign/aligners/bowtie1/workspace.hpp"

namespace gpualign::bowtie1 {

// The pairs that a read has found, as a digital search tree in the arena.
class PairSet {
 public:
  // It does not say which mate has which start. So under --allow-contain, where the downstream
  // mate may start first, Bowtie takes a pair for one with its starts exchanged, and drops it.
  struct Key {
    u32 reference;
    u32 low_start;
    u32 high_start;
    u32 orientation;
  };

  // False if the pair is known, and on overflow.
  GPUALIGN_HD bool insert(Arena& arena, Key key) {
    u32 path = (key.low_start * 0x9e3779b1 + key.high_start) * 0x85ebca6b + key.reference;
    u32 link = 0;  // the offset of the null link reached; 0 for the root
    for (u32 offset = root_; offset != 0; path = path * 1664525 + 1013904223) {
      const Key other = arena.at<Key>(offset);
      if (other.reference == key.reference && other.low_start == key.low_start &&
          other.high_start == key.high_start && other.orientation == key.orientation) {
        return false;
      }
      link = offset + sizeof(Key) + (path >> 31) * sizeof(u32);
      offset = arena.at<u32>(link);
    }
    const u32 offset = arena.allocate(sizeof(Entry));
    if (offset == 0) return false;
    arena.at<Entry>(offset) = {key, {0, 0}};
    if (link == 0) {
      root_ = offset;
    } else {
      arena.at<u32>(link) = offset;
    }
    return true;
  }

 private:
  struct Entry {
    Key key;
    u32 children[2];
  };

  u32 root_ = 0;
};

template <typename Row>
class MateScan {
 public:
  PairSet known;
  u32 paired_stratum = 0;  // after a pair: the lower of its mates'

  enum class Progress : u32 { kScanning, kNothing, kPaired };

  // The anchor is a place of work.found.
  GPUALIGN_HD void begin(const Context& context, const Workspace<Row>& work, Place anchor) {
    const PairPlan& plan = context.plan.pairs;
    const Pass pass = work.found.pass;
    const PackedRead mate = other_mate(work);
    anchor_position_ = anchor.position;
    fragment_ = anchor.fragment;
    reference_ = context.index.fragments[fragment_].reference;
    orientation_ = plan.orientation_of(pass.mate, pass.reverse);
    reverse_ = plan.strand_of(1 - pass.mate, orientation_);

    const Starts starts =
        window(plan, anchor.position, work.found.length, mate.length(), anchor_is_upstream(work));
    // Bowtie keeps a leading gap in the window but not a trailing one, which moves its middle.
    const i64 low = greater<i64>(starts.low, 0);
    const i64 high =
        lesser<i64>(starts.high, i64{context.index.reference_ends[reference_]} - mate.length());
    tried_ = 0;
    count_ = high < low ? 0 : static_cast<u32>(high - low + 1);
    middle_ = static_cast<u32>(low + (high - low) / 2);
  }

  // Starts are tried from the middle outwards, and the first that fits wins, not the best. To
  // `peek` is to record nothing.
  [[nodiscard]] GPUALIGN_HD Progress advance(const Context& context, Workspace<Row>& work,
                                             bool peek) {
    const IndexView& index = context.index;
    const PackedRead mate = other_mate(work);
    const u32 length = mate.length();
    const Sieve sieve(context.plan, mate, reverse_ != 0);

    const Stretch own = stretch_of(index, fragment_);
    Stretch stretch = own;
    u32 start = 0;
    u64 text_offset = 0;
    bool promising = false;
    for (u32 effort = 0; !promising && tried_ < count_ && effort < kInstalment; ++effort) {
      if (skip_sifted_starts(index, sieve, own, length) || tried_ >= count_) continue;
      start = tried_ % 2 != 0 ? middle_ + (tried_ + 1) / 2 : middle_ - tried_ / 2;
      ++tried_;
      if (start < stretch.start || start >= stretch.end) {
        stretch = stretch_at(index, start);
        effort += kInstalment / 4;
      }
      if (start < stretch.start || u64{start} + length > stretch.end) continue;
      text_offset = stretch.text_start + (start - stretch.start);
      promising = sieve.passes(letters_at(index.text, text_offset + sieve.offset));
    }
    if (promising && try_start(context, work, start, text_offset, peek)) return Progress::kPaired;
    return tried_ < count_ ? Progress::kScanning : Progress::kNothing;
  }

  [[nodiscard]] GPUALIGN_HD Place anchor() const { return {fragment_, anchor_position_}; }

  // Whether every place of the other mate that would find this anchor lies in the anchor's window.
  [[nodiscard]] GPUALIGN_HD bool sees_all_partners(const PairPlan& plan,
                                                   const Workspace<Row>& work) const {
    return !plan.allow_contain &&
           (anchor_is_upstream(work) ||
            plan.min_span <= greater(work.found.length, other_mate(work).length()));
  }

 private:
  static constexpr u32 kInstalment = 48;  // one covers the window of -X 1000

  struct Starts {
    i64 low;
    i64 high;
  };

  // A fragment in its reference's coordinates.
  struct Stretch {
    u64 text_start;
    u32 start;
    u32 end;
  };

  // Up to 16 letters of the seed, as the forward strand would show them.
  struct Sieve {
    u32 letters;
    u32 offset;  // from the mate's start
    u32 mask;
    u32 mismatches;

    GPUALIGN_HD Sieve(const SearchPlan& plan, PackedRead mate, bool reverse)
        : mismatches(plan.mismatches) {
      const u32 length = lesser(plan.seed_of(mate.length()), u32{16});
      letters = reverse ? ~mate.letters_backwards(length) : mate.letters()[0];
      offset = reverse ? mate.length() - length : 0;
      mask = first_letters(length) & 0x55555555;
    }

    [[nodiscard]] GPUALIGN_HD bool passes(u32 text) const {
      const u32 unequal = text ^ letters;
      return popcount((unequal | unequal >> 1) & mask) <= mismatches;
    }

    // Rules out most of the 16 starts from each of two text offsets. Bit 2i is set if the i-th from
    // `below` may pass, and bit 2i + 1 likewise for `above`. All 32 count their mismatches at once,
    // a letter at a time.
    [[nodiscard]] GPUALIGN_HD u32 sift(const u32* text, u64 below, u64 above) const {
      constexpr u64 kEven = 0x5555555555555555;
      constexpr u32 kLetters = 12;  // by which few of a window's starts are left
      const auto window = [&](u64 start) {
        return u64{letters_at(text, start + offset + 16)} << 32 | letters_at(text, start + offset);
      };
      const u64 first = window(below), second = window(above);
      const u64 low_bits = (first & kEven) | (second & kEven) << 1;
      const u64 high_bits = (first >> 1 & kEven) | (second & ~kEven);
      u32 one = 0, two = 0, three = 0, four = 0;  // the starts with at least so many
      const auto spread = [](u32 bits, u32 at) { return 0 - (bits >> at & 1); };
      for (u32 at = 0; at < 2 * kLetters; at += 2) {
        const u32 unequal = ((static_cast<u32>(low_bits >> at) ^ spread(letters, at)) |
                             (static_cast<u32>(high_bits >> at) ^ spread(letters, at + 1))) &
                            spread(mask, at);
        four |= three & unequal;
        three |= two & unequal;
        two |= one & unequal;
        one |= unequal;
      }
      return ~(mismatches == 0 ? one : mismatches == 1 ? two : mismatches == 2 ? three : four);
    }
  };

  // Sifts the next 16 starts on either side at once, if no gap is near, and moves on to the first
  // that may pass. True if none does.
  GPUALIGN_HD bool skip_sifted_starts(const IndexView& index, const Sieve& sieve, Stretch stretch,
                                      u32 length) {
    const u32 next_below = (tried_ + 1) / 2 * 2;
    const u32 next_above = tried_ | 1;
    const i64 low = i64{middle_} - next_below / 2 - 15;
    const i64 high = i64{middle_} + (next_above + 1) / 2;
    if (low < stretch.start || high + 16 + length > stretch.end) return false;
    const u32 left = sieve.sift(index.text, stretch.text_start + (low - stretch.start),
                                stretch.text_start + (high - stretch.start));
    const u32 below = left & 0x55555555, above = left >> 1 & 0x55555555;
    tried_ = lesser(next_below + (below == 0 ? 32 : 30 - floor_log2(below)),
                    next_above + (above == 0 ? 32 : lowest_bit(above)));
    return left == 0;
  }

  static GPUALIGN_HD PackedRead other_mate(const Workspace<Row>& work) {
    return work.read.mate(1 - work.found.pass.mate);
  }

  [[nodiscard]] GPUALIGN_HD bool anchor_is_upstream(const Workspace<Row>& work) const {
    return work.found.pass.mate == orientation_;
  }

  // Bowtie's bounds are not symmetric: a span of exactly -I is found only from the upstream
  // anchor, and with --allow-contain a downstream anchor ignores -I.
  static GPUALIGN_HD Starts window(const PairPlan& plan, i64 anchor, i64 anchor_length, i64 length,
                                   bool anchor_upstream) {
    if (anchor_upstream) {
      const i64 clearance = plan.allow_contain ? 0 : 1 + greater<i64>(0, anchor_length - length);
      return {anchor + greater<i64>(clearance, plan.min_span - length),
              anchor + plan.max_span - length};
    }
    const i64 end = anchor + anchor_length;
    if (plan.allow_contain) return {end - plan.max_span, end - length - (plan.together ? 1 : 0)};
    return {end - plan.max_span,
            lesser(anchor + lesser(anchor_length, length) - length, end - plan.min_span) - 1};
  }

  static GPUALIGN_HD Stretch stretch_of(const IndexView& index, u32 fragment) {
    const Fragment own = index.fragments[fragment];
    const u64 length = index.fragments[fragment + 1].text_start - own.text_start;
    return {own.text_start, own.reference_start, own.reference_start + static_cast<u32>(length)};
  }

  // The reference's last fragment that starts at or before `position`, or else its first.
  [[nodiscard]] GPUALIGN_HD Stretch stretch_at(const IndexView& index, u32 position) const {
    // Fragments are at least a base long, so the one wanted is no further off than its position.
    const u32 reach = greater(position, anchor_position_) - lesser(position, anchor_position_);
    u32 first = fragment_ - lesser(fragment_, reach);
    u32 last = fragment_ + lesser(index.fragments.count - 1 - fragment_, reach);
    while (first < last) {
      const u32 middle = last - (last - first) / 2;
      const Fragment fragment = index.fragments[middle];
      if (fragment.reference < reference_ ||
          (fragment.reference == reference_ && fragment.reference_start <= position)) {
        first = middle;
      } else {
        last = middle - 1;
      }
    }
    return stretch_of(index, first + (index.fragments[first].reference < reference_ ? 1 : 0));
  }

  // Records the pair if the mate aligns at `start` and the pair is new.
  GPUALIGN_HD bool try_start(const Context& context, Workspace<Row>& work, u32 start,
                             u64 text_offset, bool peek) {
    const SearchPlan& plan = context.plan;
    const PackedRead mate = other_mate(work);
    u32 stratum = 0;
    u32 penalty = 0;
    const auto within_limits = [&](u32 offset, u32 quality, u32 /*letter*/) {
      stratum += offset < plan.seed_length ? 1 : 0;
      penalty += plan.penalty(quality);
      return stratum <= plan.mismatches && penalty <= plan.max_penalty;
    };
    if (!for_each_mismatch(context.index, mate, reverse_ != 0, text_offset, within_limits))
      return false;
    if (peek) return true;
    if (!known.insert(work.arena, {reference_, lesser(anchor_position_, start),
                                   greater(anchor_position_, start), orientation_})) {
      return false;
    }
    const bool anchor_first = anchor_is_upstream(work);
    paired_stratum = lesser(stratum, work.found.stratum);
    const auto mate_edits = [&](const auto& take) {
      for_each_mismatch(context.index, mate, reverse_ != 0, text_offset,
                        [&](u32 offset, u32, u32 letter) {
                          take(make_edit(offset, letter));
                          return true;
                        });
    };
    for (u32 side = 0; side < 2 && work.hits < plan.keep; ++side) {
      if (anchor_first == (side == 0)) {
        work.add_place(work.open_found_range(0), reference_, anchor_position_);
      } else {
        const u32 header = work.describe(reverse_, 1 - work.found.pass.mate, stratum);
        work.add_place(work.open_hit_range(header, mate_edits), reference_, start);
      }
    }
    work.count_hit(plan);
    return true;
  }

  u32 anchor_position_ = 0;
  u32 fragment_ = 0;  // the anchor's
  u32 reference_ = 0;
  u32 orientation_ = 0;
  u32 reverse_ = 0;  // the other mate's strand
  u32 middle_ = 0;
  u32 tried_ = 0;
  u32 count_ = 0;
};

}  // namespace gpualign::bowtie1
