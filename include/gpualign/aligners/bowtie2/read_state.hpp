// What the stages of one read's or pair's search share.
#pragma once

#include "gpualign/aligners/bowtie2/alignment.hpp"
#include "gpualign/aligners/bowtie2/random.hpp"
#include "gpualign/aligners/bowtie2/text_index.hpp"

namespace gpualign::bowtie2 {

// The occurrences of a whole read or of a seed, with at most one letter changed.
struct Hit {
  static constexpr u16 kUnchanged = 0xffff;

  Range range;
  u64 offset = kUnknownOffset;  // in the text, of a single occurrence; it replaces range.top
  u32 kept_rows = kNoLimit;     // if the seed store took only so many
  u16 changed_row = kUnchanged;
  u8 changed_to = 0;
  bool reverse = false;
  i16 score = 0;  // of a whole read
  u16 seed = 0;   // its number
  u16 start = 0;  // the seed's first row
  u16 grown = 0;  // rows beside the seed on which all occurrences agree with the read
};

struct Seed {
  u64 rows = 0;  // 0 if it has no hit, was dropped, or is ranked
  u32 first_hit = 0;
  u32 end_hit = 0;
};

// Bases, counted from the 5' end, over which a seed with so many rows has grown.
struct CoveredSpan {
  u64 rows;
  u16 from;
  u16 end;
  bool reverse;

  [[nodiscard]] GPUALIGN_HD bool covers(const CoveredSpan& seed) const {
    return reverse == seed.reverse && from <= seed.from && seed.end <= end && rows >= seed.rows;
  }
};

// Single alignments or concordant pairs, in the order of recording.
struct Findings {
  struct Entry {
    const Alignment* mates[2];  // a single alignment is the first
    i32 score;
    u32 number;
  };

  List<Entry> entries;
  i32 best = 0;
  i32 second = 0;
  bool closed = false;

  GPUALIGN_HD void record(const Settings& settings, Arena& arena, const Alignment* first,
                          const Alignment* partner = nullptr) {
    const i32 score = first->score + (partner == nullptr ? 0 : partner->score);
    const u32 number = entries.size();
    if (number > 0)
      second = number == 1 ? lesser(best, score) : greater(second, lesser(best, score));
    best = number == 0 ? score : greater(best, score);
    entries.push(arena, {{first, partner}, score, number});
    closed |= entries.size() >= settings.full_list;
  }

  // Further findings matter only if they beat the bar.
  [[nodiscard]] GPUALIGN_HD bool has_bar(const Settings& settings) const {
    return settings.reporting == Reporting::kBest && settings.raise_floors && entries.size() > 1;
  }
  [[nodiscard]] GPUALIGN_HD i32 bar() const { return second + 3 * (best - second) / 4; }
};

struct Mate {
  PackedMate packed{};
  const LetterWord* data = nullptr;
  i32 floor = 0;
  i32 perfect = 0;
  bool allows[2] = {};  // the forward strand, the reverse strand
  bool stopped = false;
  List<Hit> hits;    // of the present stage or round
  u64 hit_rows = 0;  // their sum
  List<Seed> seeds;  // forward, then reverse, for each number
  u32 seeds_with_hits = 0;
  u32 seed_shift = 0;
  List<CoveredSpan> covered;
  Findings singles;

  [[nodiscard]] GPUALIGN_HD u32 length() const { return packed.length; }
  [[nodiscard]] GPUALIGN_HD OrientedRead oriented(bool reverse) const {
    return OrientedRead::of(packed, data, reverse);
  }
  [[nodiscard]] GPUALIGN_HD u32 seed_length(const Settings& settings) const {
    return lesser(settings.seed_length, length());
  }
  // From the 5' end.
  [[nodiscard]] GPUALIGN_HD u32 seed_offset(u32 number) const {
    return seed_shift + number * packed.seed_interval;
  }
  [[nodiscard]] GPUALIGN_HD u32 seed_start(const Settings& settings, u32 number,
                                           bool reverse) const {
    return reverse ? length() - seed_offset(number) - seed_length(settings) : seed_offset(number);
  }

  GPUALIGN_HD void forget_hits() {
    hits.clear();
    seeds.clear();
    hit_rows = 0;
    seeds_with_hits = 0;
  }
};

struct WorkCounts {
  u32 rows = 0;
  u32 fills = 0;
  u32 mate_fills = 0;
  u32 ungapped = 0;
};

struct ReadState {
  Arena arena;
  Random random;
  Mate mates[2];
  bool is_pair = false;
  u32 streak_limit = 0;
  Visited visited;
  Findings pairs;
  WorkCounts counts;

  [[nodiscard]] GPUALIGN_HD bool finished(u32 mate) const {
    return mates[mate].singles.closed && (!is_pair || pairs.closed);
  }
};

}  // namespace gpualign::bowtie2
