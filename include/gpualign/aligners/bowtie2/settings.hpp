// What the search of Bowtie 2 is told: the index, and the options as plain numbers.
// docs/bowtie2-search.md describes the rules that this folder implements.
#pragma once

#include "gpualign/index/index_view.hpp"

namespace gpualign::bowtie2 {

using i16 = std::int16_t;
using i32 = std::int32_t;

inline constexpr u32 kLongestRead = 5000;
// With these two, twice a score less two gap penalties fits the 16 bits of a matrix cell.
inline constexpr i32 kLargestScore = 15000;
inline constexpr i32 kLargestPenalty = 255;

inline constexpr u32 kNoLimit = ~u32{0};
inline constexpr u32 kN = 4;  // follows the letters A, C, G and T

struct GapCost {
  i32 first;  // of a gap's first base
  i32 further;

  // The longest gap that `budget` pays for, if each base also costs `forgone`.
  [[nodiscard]] GPUALIGN_HD i32 longest(i32 budget, i32 forgone) const {
    budget -= first + forgone;
    return budget < 0 ? 0 : 1 + budget / (further + forgone);
  }
};

struct Scoring {
  bool local = false;
  i32 bonus = 0;  // for a match
  i32 n_penalty = 1;
  GapCost deletion{8, 3};
  GapCost insertion{8, 3};
  u32 gap_barrier = 4;        // rows at either end of a read that take no gap
  u32 long_read_from = 2000;  // Bowtie 2 traces such reads by slightly different rules
  bool always_wide = false;   // --no-sse8

  [[nodiscard]] GPUALIGN_HD bool bars_gaps(u32 row, u32 rows) const {
    return row < gap_barrier || rows - row <= gap_barrier;
  }
};

enum class Reporting : u8 { kBest, kFirstK, kAll };
enum class Orientation : u8 { kForwardReverse, kReverseForward, kForwardForward };

struct PairPolicy {
  Orientation orientation = Orientation::kForwardReverse;
  u32 min_fragment = 0;
  u32 max_fragment = 500;
  bool mixed = true;
  bool discordant = true;
  bool dovetail = false;
  bool contain = true;
  bool overlap = true;
};

// When the search of a read or pair gives up.
struct Effort {
  u32 rows = 400;
  u32 fills = 300;
  u32 ungapped = 300;
  u32 streak = 15;       // failures in a row
  u32 mate_streak = 10;  // rows of one range that found no partner
  u32 rounds = 2;
  u32 reseed_rows = 300;  // seeds must average this many rows to earn another round
};

struct Settings {
  Scoring scoring;
  PairPolicy pairs;
  Effort effort;
  Reporting reporting = Reporting::kBest;
  u32 full_list = 51;  // alignments at which a list closes
  u32 printed = 1;
  u32 seed_length = 22;
  u32 seed_mismatches = 0;
  u32 seed_store_pages = 1281;
  u32 padding = 15;  // --dpad
  bool forward_strand = true;
  bool reverse_strand = true;
  bool exact_stage = true;
  bool one_mismatch_stage = true;
  bool grow_seeds = true;
  bool try_ungapped = true;
  bool raise_floors = true;
};

struct Context {
  IndexView index;                        // the forward half and the text; no mirror
  const u64* reference_starts = nullptr;  // summed lengths, gaps included; one more than references
  Settings settings;

  [[nodiscard]] GPUALIGN_HD i64 reference_length(u32 reference) const {
    return static_cast<i64>(reference_starts[reference + 1] - reference_starts[reference]);
  }
};

}  // namespace gpualign::bowtie2
