// The rows that one extension may try, in order.
#pragma once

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

  GPUALIGN_HD void fill_with_whole_reads(const Context& context, ReadState& state, Mate& mate,
                                         bool exact) {
    entries.clear();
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

  GPUALIGN_HD void start_ranking() { ranked_.clear(); }

  // True once all of the mate's seeds are ranked.
  GPUALIGN_HD bool rank(const Context& context, ReadState& state, Mate& mate) {
    ranked_.push(state.arena, take_next_seed(context.settings, state.random, mate));
    next_rank_ = 0;
    survivors_.clear();
    return ranked_.size() == mate.seeds_with_hits;
  }

  // Grows the next hit, unless an earlier one covers it. True after the last.
  GPUALIGN_HD bool grow(const Context& context, Arena& arena, Mate& mate) {
    Seed& seed = ranked_[next_rank_];
    Hit& hit = mate.hits[seed.first_hit++];
    if (hit.kept_rows > 0 && !is_covered(context.settings, mate, hit)) {
      grow_hit(context, arena, mate, hit);
      hit.range.size = rows_of(hit);
      survivors_.push(arena, &hit);
    }
    if (seed.first_hit == seed.end_hit) ++next_rank_;
    return next_rank_ == ranked_.size();
  }

  // Lists the small ranges whole, and weighs the others for sampling.
  GPUALIGN_HD void add_small_ranges(const Context& context, Arena& arena) {
    survivors_.sort([](const Hit* a, const Hit* b) {
      if (a->range.size != b->range.size) return a->range.size < b->range.size;
      if (a->range.top != b->range.top) return a->range.top < b->range.top;
      return a->seed != b->seed ? a->seed < b->seed : b->reverse && !a->reverse;
    });
    entries.clear();
    large_.clear();
    total_weight_ = 0;
    u64 listed = 0;
    u64 large_rows = 0;
    for (const Hit* hit : survivors_) {
      if (listed >= row_limit(context)) break;
      if (hit->range.size <= kSmallRange) {
        add(context, arena, *hit, hit->range);
        listed += hit->range.size;
        continue;
      }
      const double length = hit->grown + 1;
      const auto size = static_cast<double>(hit->range.size);
      const double weight = (length * length) / (size * size);
      large_.push(arena, {hit, weight, picker_over(context, arena, hit->range.size)});
      total_weight_ += weight;
      large_rows += hit->range.size;
    }
    to_sample_ = lesser(large_rows, row_limit(context) - lesser(listed, row_limit(context)));
    entries.reserve(arena, entries.size() + to_sample_);
  }

  // Draws some rows from the large ranges. True once the list is complete.
  GPUALIGN_HD bool sample(ReadState& state) {
    constexpr u32 kRowsPerStep = 32;
    for (u32 i = 0; i < kRowsPerStep && to_sample_ > 0 && !state.arena.overflowed(); ++i) {
      const double mark = state.random.fraction() * total_weight_;
      LargeRange* chosen = nullptr;
      double sum = 0;
      for (LargeRange& range : large_) {
        if (range.picker.exhausted()) continue;
        chosen = &range;
        sum += range.weight;
        if (mark < sum) break;
      }
      assert(chosen != nullptr);
      const u64 row = chosen->hit->range.top + chosen->picker.pick(state.random, state.arena);
      entries.push(state.arena, {row, nullptr, chosen->hit, 0, false, true});
      if (chosen->picker.exhausted()) total_weight_ -= chosen->weight;
      --to_sample_;
    }
    return to_sample_ == 0;
  }

 private:
  static constexpr u64 kSmallRange = 5;

  struct LargeRange {
    const Hit* hit;
    double weight;
    Picker picker;
  };

  static GPUALIGN_HD u64 row_limit(const Context& context) {
    return context.settings.effort.rows == kNoLimit ? ~u64{0} : context.settings.effort.rows;
  }

  static GPUALIGN_HD u64 rows_of(const Hit& hit) {
    return lesser<u64>(hit.range.size, hit.kept_rows);
  }

  static GPUALIGN_HD Picker picker_over(const Context& context, Arena& arena, u64 rows) {
    if (rows >= kNoLimit) arena.overflow();
    return {static_cast<u32>(rows), context.settings.reporting == Reporting::kAll};
  }

  GPUALIGN_HD void add(const Context& context, Arena& arena, const Hit& hit, Range range) {
    Picker* picker = range.size > 1 ? arena.allocate<Picker>(1) : nullptr;
    if (picker != nullptr) *picker = picker_over(context, arena, range.size);
    // A range of exactly kSmallRange rows is listed whole, but tried like a large one.
    entries.push(arena, {range.top, picker, &hit, 0, false, range.size < kSmallRange});
  }

  static GPUALIGN_HD bool is_covered(const Settings& settings, const Mate& mate, const Hit& hit) {
    const u32 from = mate.seed_offset(hit.seed);
    const u32 end = from + mate.seed_length(settings);
    for (const CoveredSpan& span : mate.covered) {
      if (span.reverse == hit.reverse && span.from <= from && end <= span.end &&
          span.rows >= rows_of(hit)) {
        return true;
      }
    }
    return false;
  }

  static GPUALIGN_HD void grow_hit(const Context& context, Arena& arena, Mate& mate, Hit& hit) {
    const Settings& settings = context.settings;
    const bool covers = settings.seed_mismatches == 0;
    if (!settings.grow_seeds || (!covers && rows_of(hit) <= kSmallRange)) return;
    SeedGrowth growth(context, arena, mate, hit);
    const u32 left = growth.left();
    // Bowtie 2 grows to the right only if another option made it load the mirror index.
    const u32 right = settings.one_mismatch_stage || !covers ? growth.right() : 0;
    hit.grown = static_cast<u16>(left + right);
    if (!covers || hit.grown == 0) return;
    const u32 from = mate.seed_offset(hit.seed) - (hit.reverse ? right : left);
    const u32 end = from + mate.seed_length(settings) + hit.grown;
    mate.covered.push(arena,
                      {rows_of(hit), static_cast<u16>(from), static_cast<u16>(end), hit.reverse});
  }

  List<Seed> ranked_;
  u32 next_rank_ = 0;
  List<const Hit*> survivors_;
  List<LargeRange> large_;
  double total_weight_ = 0;
  u64 to_sample_ = 0;
};

}  // namespace gpualign::bowtie2
