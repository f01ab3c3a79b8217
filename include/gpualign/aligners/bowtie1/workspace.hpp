// What both engines hold for a read, and how they turn a range into hits.
#pragma once

#include "gpualign/aligners/bowtie1/random.hpp"
#include "gpualign/aligners/bowtie1/result_format.hpp"
#include "gpualign/aligners/bowtie1/walker.hpp"

namespace gpualign::bowtie1 {

template <typename Row>
class Workspace {
 public:
  // With no limit to settle, a range of more rows than this is located later, by many threads.
  static constexpr u32 kDeferAbove = 64;

  PackedRead read;  // mate 1 of a pair
  Arena arena;
  Walker<Row> walker;
  Found<Row> found{};  // the range being emitted
  u32 hits = 0;
  u32 flags = 0;  // ReadResult's
  bool finished = false;

  GPUALIGN_HD void start(PackedRead new_read, Arena new_arena) {
    read = new_read;
    arena = new_arena;
    hits = 0;
    flags = 0;
    finished = false;
  }

  // Nothing more can be done in this arena.
  [[nodiscard]] GPUALIGN_HD bool ended() const { return finished || arena.overflowed(); }

  [[nodiscard]] GPUALIGN_HD ReadResult result(const SearchPlan& plan) const {
    const bool suppressed = hits > plan.hit_limit && !plan.sample_over_limit;
    return {0, suppressed ? 0 : arena.result_words(), hits, flags};
  }

  // The rows of `found` are taken from a random one onwards, wrapping around.
  GPUALIGN_HD void begin_range(u64 draw) {
    assert(found.range.top < found.range.end);
    rows_left_ = found.range.size();
    const Row start = sizeof(Row) == sizeof(u32) ? static_cast<Row>(draw) % rows_left_
                                                 : static_cast<Row>(draw % rows_left_);
    next_row_ = found.range.top + start;
    hit_range_ = kNoHitRange;
  }

  // Sets the walker on the range's next row; false if there is none.
  [[nodiscard]] GPUALIGN_HD bool locate_next_row(const Context& context) {
    if (rows_left_ == 0) return false;
    walker.start_locating(context.index, next_row_, found.pass.mirror());
    --rows_left_;
    if (++next_row_ == found.range.end) next_row_ = found.range.top;
    return true;
  }

  // Where the row that the walker located lies.
  [[nodiscard]] GPUALIGN_HD Place located_place(const Context& context) {
    if (walker.text_offset() == context.index.text_length) {
      flags |= ReadResult::kDamagedIndex;
      finished = true;
    }
    return context.index.fragments.place(walker.text_offset(), found.length, found.pass.mirror());
  }

  // For a single read: counts a place of `found`, and records it if it may be printed.
  GPUALIGN_HD void add_hit(const Context& context, Place place) {
    const SearchPlan& plan = context.plan;
    const bool defers = plan.stop_after == kUnlimited && rows_left_ > kDeferAbove;
    if (hits < plan.keep) {
      if (hit_range_ == kNoHitRange) hit_range_ = open_found_range(0);
      add_place(hit_range_, context.index.fragments[place.fragment].reference, place.position);
    }
    if (defers) defer_rest();
    count_hit(plan);
  }

  GPUALIGN_HD void count_hit(const SearchPlan& plan) {
    if (++hits == plan.stop_after) finished = true;
  }

  // Gives the hit range's first word. `for_each_edit` calls its argument with each edit.
  template <typename ForEachEdit>
  GPUALIGN_HD u32 open_hit_range(u32 header, const ForEachEdit& for_each_edit) {
    const u64 size = found.range.size();
    const u32 hit_range = arena.result_words();
    arena.push_result(0);
    arena.push_result(static_cast<u32>(size));
    arena.push_result(0);
    for_each_edit([&](u32 edit) {
      arena.push_result(edit);
      ++header;
    });
    if (!arena.overflowed()) {
      arena.result_word(hit_range) = header | static_cast<u32>(size >> 32)
                                                  << HitRangeHeader::kSizeHighShift;
    }
    return hit_range;
  }

  GPUALIGN_HD u32 open_found_range(u32 header) {
    header |= describe(found.pass.reverse, found.pass.mate, found.stratum) |
              (found.pass.mirror() ? HitRangeHeader::kMirror : 0);
    return open_hit_range(header, [&](const auto& take) { found.for_each_edit(arena, take); });
  }

  static GPUALIGN_HD u32 describe(u32 reverse, u32 mate, u32 stratum) {
    return reverse * HitRangeHeader::kReverse | mate * HitRangeHeader::kSecondMate |
           stratum << HitRangeHeader::kStratumShift;
  }

  GPUALIGN_HD void add_place(u32 hit_range, u32 reference, u32 position) {
    arena.push_result(reference);
    arena.push_result(position);
    if (!arena.overflowed()) ++arena.result_word(hit_range + HitRangeHeader::kPlaceCountWord);
  }

 private:
  static constexpr u32 kNoHitRange = kUnlimited;

  GPUALIGN_HD void defer_rest() {
    open_found_range(HitRangeHeader::kDeferred);
    push_wide(found.range.top);
    push_wide(next_row_);
    push_wide(rows_left_);
    rows_left_ = 0;
    flags |= ReadResult::kHasDeferred;
  }

  GPUALIGN_HD void push_wide(u64 value) {
    arena.push_result(static_cast<u32>(value));
    arena.push_result(static_cast<u32>(value >> 32));
  }

  Row next_row_ = 0;
  Row rows_left_ = 0;
  u32 hit_range_ = kNoHitRange;
};

}  // namespace gpualign::bowtie1
