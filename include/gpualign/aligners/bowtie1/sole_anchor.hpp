// Tries to prove that an anchor is its mate's only alignment, which takes a tenth of the steps that
// the passes need to run dry. Under -v n, an alignment leaves one of n + 1 pieces of the read
// intact. So each piece is sought on each strand, and its few places are compared with the text.
#pragma once

#include "gpualign/aligners/bowtie1/text_mismatches.hpp"
#include "gpualign/aligners/bowtie1/workspace.hpp"

namespace gpualign::bowtie1 {

// Lives in the arena. It uses the walker, between two rounds.
template <typename Row>
class alignas(Arena::kAlignment) SoleAnchorProof {
 public:
  enum class Verdict : u32 { kOpen, kProven, kGivenUp };

  // For the anchor of work.found.
  static GPUALIGN_HD bool is_worth_trying(const Context& context, const Workspace<Row>& work) {
    const SearchPlan& plan = context.plan;
    const PackedRead read = work.read.mate(work.found.pass.mate);
    return !plan.seeded && plan.mismatches > 0 && work.found.range.size() == 1 &&
           !read.has(PackedRead::kHasN) &&
           read.length() >= pieces(plan) * greater(context.index.kmer_length, u32{1});
  }

  GPUALIGN_HD SoleAnchorProof(const Context& context, const Workspace<Row>& work, Place anchor)
      : anchor_(anchor) {
    const u32 count = pieces(context.plan);
    u32 intact = (1U << count) - 1;
    work.found.for_each_edit(work.arena, [&](u32 edit) {
      GPUALIGN_ROLLED
      for (u32 piece = 0; piece < count; ++piece) {
        if (edit_where(edit) >= piece_end(context, work, piece)) continue;
        intact &= ~(1U << piece);
        break;
      }
    });
    holds_anchor_ = intact << count * work.found.pass.reverse;
  }

  // While it is open, the walker must run to its stop before the next call.
  GPUALIGN_HD Verdict advance(const Context& context, Workspace<Row>& work) {
    Walker<Row>& walker = work.walker;
    if (is_locating_) {
      if (may_be_another_alignment(context, work)) return Verdict::kGivenUp;
    } else if (begun_ > 0) {
      rows_ = walker.found().range;
      if (rows_.size() == (holds_anchor_ >> (begun_ - 1) & 1)) rows_.top = rows_.end;
      if (rows_.size() > rows_left_) return Verdict::kGivenUp;
      rows_left_ -= static_cast<u32>(rows_.size());
    }
    is_locating_ = rows_.top != rows_.end;
    if (is_locating_) {
      walker.start_locating(context.index, rows_.top++, walker.pass().mirror());
      return Verdict::kOpen;
    }
    const u32 count = pieces(context.plan);
    if (begun_ == 2 * count) return Verdict::kProven;
    Pass pass{};
    pass.reverse = begun_ >= count ? 1 : 0;
    const u32 piece = begun_++ - count * pass.reverse;
    walker.aim(context, work.read.mate(work.found.pass.mate), pass, {});
    piece_end_ = piece_end(context, work, piece);
    walker.start_piece(context, piece == 0 ? 0 : piece_end(context, work, piece - 1), piece_end_);
    return Verdict::kOpen;
  }

 private:
  static constexpr u32 kMostRows = 32;  // locating more would cost much of what the proof saves

  static GPUALIGN_HD u32 pieces(const SearchPlan& plan) { return plan.mismatches + 1; }

  static GPUALIGN_HD u32 piece_end(const Context& context, const Workspace<Row>& work, u32 piece) {
    return work.found.length * (piece + 1) / pieces(context.plan);
  }

  [[nodiscard]] GPUALIGN_HD bool may_be_another_alignment(const Context& context,
                                                          const Workspace<Row>& work) const {
    const u64 located = work.walker.text_offset();
    if (located == context.index.text_length) return true;  // the index is damaged
    const Pass pass = work.walker.pass();
    const u32 uneaten = work.found.length - piece_end_;
    if (located < uneaten) return false;
    const Place place =
        context.index.fragments.place(located - uneaten, work.found.length, pass.mirror());
    const bool is_anchor = place.fragment == anchor_.fragment &&
                           place.position == anchor_.position &&
                           pass.reverse == work.found.pass.reverse;
    if (place.fragment == Place::kNowhere || is_anchor) return false;
    const Fragment fragment = context.index.fragments[place.fragment];
    const u64 start = fragment.text_start + (place.position - fragment.reference_start);
    u32 mismatches = 0;
    return for_each_mismatch(
        context.index, work.read.mate(work.found.pass.mate), pass.reverse != 0, start,
        [&](u32, u32, u32) { return ++mismatches <= context.plan.mismatches; });
  }

  Range<Row> rows_{};  // of the present piece, still to be located
  Place anchor_;
  u32 holds_anchor_;  // a bit for each piece of each strand, if the anchor is one of its places
  u32 begun_ = 0;     // pieces
  u32 piece_end_ = 0;
  u32 rows_left_ = kMostRows;
  bool is_locating_ = false;
};

}  // namespace gpualign::bowtie1
