// Bowtie's search modes, as tables of passes. Their order decides which hit is printed first.
#include <algorithm>
#include <array>
#include <vector>

#include "aligners/bowtie1/options.hpp"
#include "aligners/sixteen_bases.hpp"

namespace gpualign::bowtie1 {
namespace {

constexpr u32 kDepthFirstBacktracks = 125;
constexpr u32 kBestFirstBacktracks = 800;

enum Strand : u8 { kPlus, kMinus };
enum End : u8 { k5, k3 };
enum Half : u8 { kFloor, kCeil };
using Gates = std::array<Gate, 3>;
using Passes = std::vector<Pass>;

Pass pass(Strand strand, End end, Half half, Gates gates) {
  Pass result{};
  result.gates = gates[0] | gates[1] << 2 | gates[2] << 4;
  result.half_rounds_up = half;
  result.reverse = strand;
  result.from_3prime = end;
  return result;
}

// No mismatch in the half of the seed that is eaten first, and up to `mismatches` in the other.
Pass zone(Strand strand, End end, Half half, u32 mismatches) {
  Gates gates{kPastSeed, kPastSeed, kPastSeed};
  std::fill_n(gates.begin(), mismatches, kFromHalf);
  return pass(strand, end, half, gates);
}

Pass split(Strand strand, End end, Half half, Gate second, Gate third) {
  Pass result = pass(strand, end, half, {kFromStart, second, third});
  result.split = 1;
  return result;
}

Pass triple(Strand strand, Gate second) {
  Pass result = split(strand, k3, kCeil, second, kFromHalf);
  result.triple = 1;
  return result;
}

Pass with_exact(Pass result) {
  result.reports_exact = 1;
  return result;
}

Pass as_finder(Pass result) {
  result.finder = 1;
  return result;
}

// In the forward text, so -v 0 needs no mirror index.
Pass exact(Strand strand) {
  Pass result = with_exact(zone(strand, strand == kPlus ? k3 : k5, kFloor, 0));
  result.exact = 1;
  return result;
}

Passes depth_first_passes(bool seeded, u32 n) {
  if (!seeded && n == 0) return {exact(kPlus), exact(kMinus)};
  if (!seeded && n == 1) {
    return {exact(kPlus),
            exact(kMinus),
            zone(kMinus, k5, kCeil, n),
            zone(kPlus, k3, kCeil, n),
            zone(kMinus, k3, kFloor, n),
            zone(kPlus, k5, kFloor, n)};
  }
  Passes passes = {exact(kPlus), with_exact(zone(kMinus, k5, kCeil, n)), zone(kPlus, k5, kCeil, n)};
  if (!seeded) {
    passes.insert(passes.end(), {zone(kMinus, k3, kFloor, n), zone(kPlus, k3, kFloor, n),
                                 split(kPlus, k3, kFloor, kFromHalf, kPastSeed),
                                 split(kMinus, k5, kCeil, kFromHalf, kPastSeed)});
    return passes;
  }
  for (const Strand strand : {kMinus, kPlus}) {
    if (n >= 1) passes.push_back(as_finder(zone(strand, k3, kFloor, n)));
    if (n == 2) passes.push_back(split(strand, k5, kCeil, kFromHalf, kPastSeed));
    if (n == 3) passes.push_back(split(strand, k5, kCeil, kFromStart, kFromHalf));
  }
  return passes;
}

enum Role : u8 { kMate1, kMate2, kSingle };

Passes strand_passes(bool seeded, u32 n, Strand strand, Role role) {
  if (!seeded && n == 0) return {exact(strand)};
  const bool swapped = !seeded && n == 1 && strand == kPlus && role == kSingle;
  const auto staged = [&](Pass pass) { return seeded ? as_finder(pass) : pass; };
  Passes passes = {with_exact(zone(strand, k5, swapped ? kCeil : kFloor, n))};
  if (n >= 1) passes.push_back(staged(zone(strand, k3, swapped ? kFloor : kCeil, n)));
  if (n == 3 && seeded) passes.push_back(as_finder(triple(strand, kFromHalf)));
  if (n >= 2)
    passes.push_back(split(strand, k5, kFloor, kFromHalf, n == 2 ? kPastSeed : kFromHalf));
  if (n == 3 && !seeded) {
    // Of the four strands of a pair, only mate 1's reverse one has a single read's gates.
    const bool as_single = role == kSingle || (role == kMate1 && strand == kMinus);
    passes.push_back(triple(strand, as_single ? kFromHalf : kFromStart));
  }
  return passes;
}

void append(PassList& list, const Passes& passes, u32 mate) {
  for (Pass entry : passes) {
    entry.mate = mate;
    list.passes[list.count++] = entry;
  }
}

PassList single_passes(const SearchOptions& options, Engine engine) {
  Passes passes;
  if (engine == Engine::kDepthFirst) {
    passes = depth_first_passes(options.seeded, options.mismatches);
  } else {
    passes = strand_passes(options.seeded, options.mismatches, kPlus, kSingle);
    const Passes minus = strand_passes(options.seeded, options.mismatches, kMinus, kSingle);
    passes.insert(passes.end(), minus.begin(), minus.end());
  }
  std::erase_if(passes, [&](Pass entry) {
    return !(entry.reverse ? options.reverse_strand : options.forward_strand);
  });
  PassList list{};
  append(list, passes, 0);
  return list;
}

u32 plus_one(u32 limit) {
  return limit == kUnlimited ? kUnlimited : limit + 1;
}

PairPlan pair_plan(const SearchOptions& options, const InputOptions& input) {
  PairPlan plan{};
  const bool first_reverse = options.orientation == MateOrientation::kReverseForward;
  const bool second_reverse = options.orientation == MateOrientation::kForwardReverse;
  plan.reverse_mates = (first_reverse ? 1 : 0) | (second_reverse ? 2 : 0);
  plan.orientations = (options.forward_strand ? 1 : 0) | (options.reverse_strand ? 2 : 0);
  // -I and -X measure the pair before its outer ends were trimmed.
  const u64 trimmed =
      u64{first_reverse ? input.trim3 : input.trim5} + (second_reverse ? input.trim5 : input.trim3);
  plan.min_span = options.min_insert - std::min<u64>(options.min_insert, trimmed);
  plan.max_span = options.max_insert - std::min<u64>(options.max_insert, trimmed);
  plan.anchor_limit = options.try_hard ? kUnlimited : plus_one(options.pair_tries);
  plan.together = options.best;
  plan.allow_contain = options.allow_contain;
  // 1+ 2+ 1- 2- under -n, but 1+ 1- 2+ 2- under -v.
  for (u32 i = 0; i < 4; ++i) {
    const auto mate = static_cast<Role>(options.seeded ? i % 2 : i / 2);
    const auto strand = static_cast<Strand>(options.seeded ? i / 2 : i % 2);
    if ((plan.orientations >> plan.orientation_of(mate, strand) & 1) != 0) {
      append(plan.passes, strand_passes(options.seeded, options.mismatches, strand, mate), mate);
    }
  }
  return plan;
}

Engine engine_for(const SearchOptions& options, const InputOptions& input) {
  if (input.may_hold_pairs()) return Engine::kPairs;
  const bool best_first =
      options.best || options.sample_over_limit || (!options.seeded && options.mismatches == 3);
  return best_first ? Engine::kBestFirst : Engine::kDepthFirst;
}

// --maxbts 0 lifts the limit in one engine and all but stops the search in the other.
u32 backtrack_limit(const SearchOptions& options, Engine engine) {
  if (!options.seeded || options.mismatches < 2 || options.try_hard) return kUnlimited;
  if (engine != Engine::kDepthFirst) return options.max_backtracks.value_or(kBestFirstBacktracks);
  const u32 nodes = options.max_backtracks.value_or(kDepthFirstBacktracks);
  return nodes == 0 ? kUnlimited : nodes;
}

}  // namespace

SearchPlan make_plan(const SearchOptions& options, const InputOptions& input) {
  SearchPlan plan{};
  plan.engine = engine_for(options, input);
  plan.seeded = options.seeded;
  plan.round_qualities = options.round_qualities;
  plan.strata = options.strata;
  plan.sample_over_limit = options.sample_over_limit;
  plan.mismatches = options.mismatches;
  plan.seed_length = options.seeded ? options.seed_length : kUnlimited;
  plan.max_penalty = options.seeded ? options.max_penalty : kUnlimited;
  const bool takes_short_reads = plan.engine == Engine::kDepthFirst && !options.seeded;
  plan.min_length = takes_short_reads ? u32{1} << options.mismatches : 4;
  plan.backtrack_limit = backtrack_limit(options, plan.engine);
  plan.report_limit = options.report_limit;
  plan.hit_limit = options.hit_limit;
  plan.stop_after = options.hit_limit == kUnlimited ? options.report_limit : options.hit_limit + 1;
  plan.keep = options.sample_over_limit ? options.hit_limit
                                        : std::min(options.report_limit, options.hit_limit);
  plan.seed_salt = seed_salt_of(options.random_seed);
  plan.single = single_passes(options, plan.engine);
  plan.pairs = pair_plan(options, input);
  return plan;
}

}  // namespace gpualign::bowtie1
