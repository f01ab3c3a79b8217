// The options, turned into the tables and numbers that drive the search. docs/search.md has the
// terms. make_plan fills them in.
#pragma once

#include "gpualign/index/index_view.hpp"

namespace gpualign::bowtie1 {

// A mismatch in the seed costs this much besides its penalty.
inline constexpr u32 kStratumCost = 16384;

// The depth from which a mismatch is allowed.
enum Gate : u8 { kFromStart, kFromHalf, kPastSeed };

// One search of one strand of a read, from one end.
struct Pass {
  u32 gates : 6;  // a Gate each for the first, second and third mismatch
  u32 half_rounds_up : 1;
  u32 reverse : 1;
  u32 from_3prime : 1;
  u32 mate : 1;
  u32 exact : 1;  // allows no mismatch, even past the seed
  u32 reports_exact : 1;
  u32 split : 1;   // needs a mismatch in each half of the seed
  u32 triple : 1;  // needs three in the seed
  u32 finder : 1;  // eats only the seed; what it finds is then extended

  bool operator==(const Pass&) const = default;
  [[nodiscard]] GPUALIGN_HD bool mirror() const { return reverse == from_3prime; }
  [[nodiscard]] GPUALIGN_HD u32 half(u32 seed) const { return (seed + half_rounds_up) / 2; }

  // The least depth of a mismatch that follows `earlier` ones in the seed.
  [[nodiscard]] GPUALIGN_HD u32 gate(u32 earlier, u32 seed) const {
    const u32 kind = (gates | kPastSeed << 6) >> 2 * earlier & 3;
    return kind == kFromStart ? 0 : kind == kFromHalf ? half(seed) : seed;
  }

  // The search of the whole read that follows this finder.
  [[nodiscard]] GPUALIGN_HD Pass extension() const {
    Pass pass{};
    pass.gates = kPastSeed | kPastSeed << 2 | kPastSeed << 4;
    pass.reverse = reverse;
    pass.mate = mate;
    pass.reports_exact = 1;
    return pass;
  }
};

struct PassList {
  static constexpr u32 kCapacity = 16;

  Pass passes[kCapacity];
  u32 count;

  bool operator==(const PassList&) const = default;
};

enum class Engine : u8 { kDepthFirst, kBestFirst, kPairs };

struct PairPlan {
  PassList passes;
  u32 min_span;
  u32 max_span;
  u32 anchor_limit;
  u32 reverse_mates;  // bit m: mate m lies on the reverse strand in the first orientation
  u32 orientations;   // bit o: orientation o is searched
  bool together;      // --best: one scheduler holds both mates
  bool allow_contain;

  bool operator==(const PairPlan&) const = default;
  [[nodiscard]] GPUALIGN_HD u32 orientation_of(u32 mate, u32 reverse) const {
    return (reverse_mates >> mate & 1) ^ reverse;
  }
  [[nodiscard]] GPUALIGN_HD u32 strand_of(u32 mate, u32 orientation) const {
    return orientation_of(mate, orientation);
  }
};

struct SearchPlan {
  Engine engine;
  bool seeded;
  bool round_qualities;
  bool strata;
  bool sample_over_limit;
  u32 mismatches;
  u32 seed_length;  // kUnlimited under -v, as is max_penalty
  u32 max_penalty;
  u32 min_length;       // shorter reads are unaligned
  u32 backtrack_limit;  // nodes of a split pass, or spawns of a read; or kUnlimited
  u32 report_limit;
  u32 hit_limit;
  u32 stop_after;  // the search ends with this hit
  u32 keep;        // later hits are only counted
  u32 seed_salt;
  PassList single;
  PairPlan pairs;

  bool operator==(const SearchPlan&) const = default;
  [[nodiscard]] GPUALIGN_HD u32 seed_of(u32 length) const { return lesser(seed_length, length); }
  [[nodiscard]] GPUALIGN_HD u32 penalty(u32 quality) const {
    return round_qualities ? lesser((quality + 5) / 10, u32{3}) * 10 : quality;
  }
};

// All that a search reads besides its own read.
struct Context {
  IndexView index;
  SearchPlan plan;
};

}  // namespace gpualign::bowtie1
