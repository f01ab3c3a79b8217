// The rows that one extension may try, in order.
#pragma once

#include "gpualign/aligners/bowtie2/row_sampler.hpp"
#include "gpualign/aligners/bowtie2/seed_growth.hpp"
#include "gpualign/aligners/bowtie2/seed_search.hpp"

namespace gpualign::bowtie2 {

class WorkList {
 public:
  struct Entry {
    u64 top;
    Picker* picker;  // null for a single row
    const Hit* hit;
    u32 misses;  // rows in a row that found no partner
    bool is_done;
    bool is_short;  // its rows are tried together, not one in each pass
  };

  List<Entry> entries;
  RowSampler sampler;  // its rows follow the entries

  GPUALIGN_HD void fill_with_whole_reads(const Context& context, ReadState& state, Mate& mate,
                                         bool exact) {
    entries.clear();
    sampler.clear();
    const bool large = context.index.large;
    if (!exact) {
      state.random.shuffle_ties(mate.hits);
    } else if (state.random.draw_row(large) % mate.hit_rows >= mate.hits[0].range.size) {
      exchange(mate.hits[0], mate.hits[1]);
    }
    u64 room = row_limit(context);
    for (const Hit& hit : mate.hits) {
      const Range range = hit.range;
      const u64 start = range.size > room ? state.random.draw_row(large) % range.size : 0;
      const u64 rows = lesser(range.size, room);
      const u64 before_wrapping = lesser(rows, range.size - start);
      add(context, state.arena, hit, {range.top + start, before_wrapping});
      if (before_wrapping < rows)
        add(context, state.arena, hit, {range.top, rows - before_wrapping});
      room -= rows;
      if (room == 0) break;
    }
  }

  GPUALIGN_HD void start_ranking() {
    ranked_.clear();
    survivors_.clear();
    seeds_ranked_ = 0;
    next_to_grow_ = 0;
  }

  // Ranks some more of the mate's seeds. True after the last.
  template <typename Team>
  GPUALIGN_HD bool rank_seeds(const Context& context, Team team, ReadState& state, Mate& mate) {
    constexpr u32 kSeedsPerStep = 32;
    const u32 end = lesser(seeds_ranked_ + kSeedsPerStep, mate.seeds_with_hits);
    Random random = state.random;
    GPUALIGN_ROLLED
    for (u32 ranked = seeds_ranked_; ranked < end; ++ranked) {
      Seed& seed = mate.seeds[choose_seed(context.settings, team, random, mate)];
      as_leader(team, [&] {
        seed.rows = 0;
        GPUALIGN_ROLLED
        for (u32 i = seed.first_hit; i < seed.end_hit; ++i)
          ranked_.push(state.arena, &mate.hits[i]);
      });
    }
    as_leader(team, [&] {
      state.random = random;
      seeds_ranked_ = end;
    });
    return end == mate.seeds_with_hits;
  }

  // Each thread grows one of the next hits; those that an earlier one covers are dropped. True
  // after the last.
  template <typename Team>
  GPUALIGN_HD bool grow(const Context& context, Team team, Arena& arena, Mate& mate) {
    const u32 rank = team.rank();
    Hit* hit = next_to_grow_ + rank < ranked_.size() ? ranked_[next_to_grow_ + rank] : nullptr;
    bool survives = hit != nullptr && hit->kept_rows > 0;
    const CoveredSpan seed = survives ? span_of(context.settings, mate, *hit) : CoveredSpan{};
    for (const CoveredSpan& span : mate.covered) survives &= !span.covers(seed);
    const CoveredSpan grown = survives ? grow_hit(context, arena, mate, *hit, seed) : CoveredSpan{};
    for (u32 next = 0; next + 1 < Team::kSize; ++next) {
      next = first_to_vote(team, rank >= next && survives && grown.rows > 0);
      if (next == Team::kSize) break;
      survives &= !team.from(next, grown).covers(seed) || rank <= next;
    }
    mate.covered.push_each(team, arena, survives && grown.rows > 0, grown);
    survivors_.push_each(team, arena, survives, hit);
    as_leader(team, [&] { next_to_grow_ += Team::kSize; });
    return next_to_grow_ >= ranked_.size();
  }

  // Lists the small ranges whole, and weighs the others for sampling.
  GPUALIGN_HD void add_small_ranges(const Context& context, Arena& arena) {
    survivors_.sort([](const Hit* a, const Hit* b) {
      if (a->range.size != b->range.size) return a->range.size < b->range.size;
      if (a->range.top != b->range.top) return a->range.top < b->range.top;
      return a->seed != b->seed ? a->seed < b->seed : b->reverse && !a->reverse;
    });
    entries.clear();
    sampler.clear();
    u64 listed = 0;
    for (const Hit* hit : survivors_) {
      if (listed >= row_limit(context)) break;
      if (hit->range.size > kSmallRange) {
        sampler.add(context.settings, arena, *hit);
        continue;
      }
      add(context, arena, *hit, hit->range);
      listed += hit->range.size;
    }
    sampler.limit(arena, row_limit(context) - lesser(listed, row_limit(context)));
    entries.push(arena, {0, nullptr, nullptr, 0, true, true});
  }

  // A sampled row is tried once, so all take their turns in the last entry. False if none is left.
  GPUALIGN_HD bool enter_sampled_row(Arena& arena) {
    if (!sampler.has_next()) return false;
    const RowSampler::Row sample = sampler.next(arena);
    entries[entries.size() - 1] = {sample.row, nullptr, sample.hit, 0, false, true};
    return true;
  }

 private:
  static constexpr u64 kSmallRange = 5;

  static GPUALIGN_HD u64 row_limit(const Context& context) {
    return context.settings.effort.rows == kNoLimit ? ~u64{0} : context.settings.effort.rows;
  }

  GPUALIGN_HD void add(const Context& context, Arena& arena, const Hit& hit, Range range) {
    Picker* picker = range.size > 1 ? arena.allocate<Picker>(1) : nullptr;
    if (picker != nullptr) *picker = Picker(context.settings, arena, range.size);
    // A range of exactly kSmallRange rows is listed whole, but tried like a large one.
    entries.push(arena, {range.top, picker, &hit, 0, false, range.size < kSmallRange});
  }

  static GPUALIGN_HD CoveredSpan span_of(const Settings& settings, const Mate& mate,
                                         const Hit& hit) {
    const u32 from = mate.seed_offset(hit.seed);
    return {lesser<u64>(hit.range.size, hit.kept_rows), static_cast<u16>(from),
            static_cast<u16>(from + mate.seed_length(settings)), hit.reverse};
  }

  // Gives the span that the hit then covers, with no rows if it covers none.
  static GPUALIGN_HD CoveredSpan grow_hit(const Context& context, Arena& arena, const Mate& mate,
                                          Hit& hit, CoveredSpan span) {
    const Settings& settings = context.settings;
    const bool covers = settings.seed_mismatches == 0;
    if (settings.grow_seeds && (covers || span.rows > kSmallRange)) {
      SeedGrowth growth(context, arena, mate, hit);
      const u32 left = growth.left();
      // Bowtie 2 grows to the right only if another option made it load the mirror index.
      const u32 right = settings.one_mismatch_stage || !covers ? growth.right() : 0;
      hit.grown = static_cast<u16>(left + right);
      span.from -= hit.reverse ? right : left;
      span.end += hit.reverse ? left : right;
    }
    hit.range.size = span.rows;
    return covers && hit.grown > 0 ? span : CoveredSpan{};
  }

  List<Hit*> ranked_;
  List<const Hit*> survivors_;
  u32 seeds_ranked_ = 0;
  u32 next_to_grow_ = 0;
};

}  // namespace gpualign::bowtie2
