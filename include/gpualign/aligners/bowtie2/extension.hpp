// Turns the rows of a work list into alignments of one mate, the anchor, and for a pair looks for
// a partner near each.
#pragma once

#include "gpualign/aligners/bowtie2/pairing.hpp"
#include "gpualign/aligners/bowtie2/phase.hpp"
#include "gpualign/aligners/bowtie2/ungapped.hpp"
#include "gpualign/aligners/bowtie2/work_list.hpp"

namespace gpualign::bowtie2 {

class Extension {
 public:
  enum class Outcome : u8 { kRunning, kNeedsFill, kEnded, kMateStops };

  WorkList list;

  // Before the list is made. False if the anchor has nothing left to gain.
  GPUALIGN_HD bool start(const Context& context, ReadState& state, u32 anchor, bool whole_reads) {
    anchor_ = anchor;
    whole_reads_ = whole_reads;
    step_ = Step::kRow;
    entry_ = 0;
    is_in_entry_ = false;
    has_rows_left_ = false;
    is_seeking_ = true;
    streaks_[kWholeRead] = streaks_[kUngapped] = streaks_[kFilled] = 0;
    if (state.is_pair) raise_floor_for_pairs(context, state);
    return !seeds_are_pointless(context, state);
  }

  // After kNeedsFill, `pending_fill` must be computed before the next step.
  GPUALIGN_HD Outcome step(const Context& context, ReadState& state) {
    switch (step_) {
      case Step::kRow: return try_next_row(context, state);
      case Step::kAnchorFilled: return judge_fill(state);
      case Step::kAnchor: return take_anchor(context, state);
      case Step::kPartner: return take_partner(context, state);
      default: return keep_lone_anchor(context, state);
    }
  }

  [[nodiscard]] GPUALIGN_HD Phase phase() const {
    return phase_of<Step::kLoneAnchor, Phase::kRows, Phase::kAny, Phase::kAnchors, Phase::kPartners,
                    Phase::kAnchors>(step_);
  }

  [[nodiscard]] GPUALIGN_HD Fill& pending_fill() {
    return step_ == Step::kPartner ? partner_fill_ : anchor_fill_;
  }

 private:
  // `phase` depends on this order.
  enum class Step : u8 { kRow, kAnchorFilled, kAnchor, kPartner, kLoneAnchor };
  enum Source : u8 { kWholeRead, kUngapped, kFilled };

  GPUALIGN_HD Outcome go_to(Step step, Outcome outcome = Outcome::kRunning) {
    step_ = step;
    return outcome;
  }

  [[nodiscard]] GPUALIGN_HD bool seeds_are_pointless(const Context& context,
                                                     const ReadState& state) const {
    const Mate& mate = state.mates[anchor_];
    return !whole_reads_ && mate.floor == mate.perfect &&
           (!state.is_pair || context.settings.reporting == Reporting::kBest);
  }

  // The score that a pair must reach once the pairs have a bar.
  static GPUALIGN_HD i32 pair_target(const ReadState& state) {
    return lesser(state.pairs.bar() + 1, state.mates[0].perfect + state.mates[1].perfect);
  }

  GPUALIGN_HD bool raise_floor_for_pairs(const Context& context, ReadState& state) const {
    if (!state.pairs.has_bar(context.settings)) return false;
    const i32 floor = pair_target(state) - state.mates[1 - anchor_].perfect;
    if (floor <= state.mates[anchor_].floor) return false;
    state.mates[anchor_].floor = floor;
    return true;
  }

  GPUALIGN_HD Outcome leave_entry() {
    has_rows_left_ |= !list.entries[entry_].is_done;
    ++entry_;
    is_in_entry_ = false;
    return Outcome::kRunning;
  }

  GPUALIGN_HD Outcome end_pass(const Context& context, const ReadState& state) {
    if (seeds_are_pointless(context, state)) return Outcome::kMateStops;
    if (whole_reads_ || !has_rows_left_) return Outcome::kEnded;
    entry_ = 0;
    has_rows_left_ = false;
    return Outcome::kRunning;
  }

  GPUALIGN_HD Outcome try_next_row(const Context& context, ReadState& state) {
    if (entry_ == list.entries.size() && list.enter_sampled_row(state.arena)) --entry_;
    if (entry_ == list.entries.size()) return end_pass(context, state);
    WorkList::Entry& entry = list.entries[entry_];
    const Mate& mate = state.mates[anchor_];
    const bool is_below_floor = whole_reads_ && entry.hit->score < mate.floor;
    if (is_below_floor && !is_in_entry_) return Outcome::kMateStops;
    if (entry.is_done || (is_in_entry_ && !whole_reads_ && !entry.is_short)) return leave_entry();
    is_in_entry_ = true;
    if (mate.floor == mate.perfect && (!whole_reads_ || is_below_floor)) return Outcome::kMateStops;
    if (is_below_floor) return leave_entry();

    const Effort& effort = context.settings.effort;
    WorkCounts& counts = state.counts;
    if (greater(counts.fills, counts.mate_fills) >= effort.fills ||
        counts.ungapped >= effort.ungapped || counts.rows >= effort.rows) {
      return Outcome::kMateStops;
    }
    if (state.is_pair) {
      const u32 streak =
          whole_reads_ ? streaks_[kWholeRead] : greater(streaks_[kUngapped], streaks_[kFilled]);
      if (streak >= state.streak_limit) return Outcome::kEnded;
      entry.is_done = entry.misses >= effort.mate_streak;
      if (entry.is_done) return leave_entry();
    }
    ++counts.rows;
    const u32 pick = entry.picker == nullptr ? 0 : entry.picker->pick(state.random, state.arena);
    entry.is_done = entry.picker == nullptr || entry.picker->exhausted();
    return try_row(context, state, *entry.hit, entry.top + pick);
  }

  GPUALIGN_HD Outcome try_row(const Context& context, ReadState& state, const Hit& hit, u64 row) {
    const TextIndex index(context.index);
    const u64 offset = hit.offset != kUnknownOffset ? hit.offset : index.locate(row, state.arena);
    // A seed may run on into the next fragment, but a whole read may not.
    const Place place = index.place(offset, whole_reads_ ? state.mates[anchor_].length() : 1);
    if (place.fragment == Place::kNowhere) return Outcome::kRunning;
    const Diagonal diagonal{context.index.fragments[place.fragment].reference, hit.reverse,
                            i64{place.position} - hit.start};
    if (!state.visited.mark(context, state.arena, anchor_, diagonal, 0)) return Outcome::kRunning;
    has_paired_ = false;
    return whole_reads_ ? take_whole_read(state, hit, diagonal)
                        : extend_seed(context, state, diagonal);
  }

  GPUALIGN_HD Outcome take_whole_read(ReadState& state, const Hit& hit, Diagonal diagonal) {
    const u16 length = state.mates[anchor_].packed.length;
    const u16 edits = hit.changed_row == Hit::kUnchanged ? 0 : 1;
    Alignment* alignment = Alignment{diagonal.reference,
                                     static_cast<u32>(diagonal.position),
                                     hit.score,
                                     length,
                                     0,
                                     length,
                                     edits,
                                     hit.reverse,
                                     false}
                               .stored_in(state.arena);
    if (alignment != nullptr && edits > 0) {
      alignment->edits()[0] = {hit.changed_row, Edit::kMismatch, hit.changed_to};
    }
    ++streaks_[kWholeRead];
    source_ = kWholeRead;
    only_alignment_ = alignment;
    return go_to(Step::kAnchor);
  }

  // For a pair every try adds to a streak, and only a concordant partner ends it.
  GPUALIGN_HD Outcome extend_seed(const Context& context, ReadState& state, Diagonal diagonal) {
    const Settings& settings = context.settings;
    const Mate& mate = state.mates[anchor_];
    const u32 gap = longest_gap(settings.scoring, mate, mate.floor);
    if (gap == 0 && settings.try_ungapped) {
      ++state.counts.ungapped;
      ++streaks_[kUngapped];
      const UngappedResult result = align_ungapped(context, state.arena, mate, diagonal);
      if (result.alignment != nullptr) {
        if (!state.is_pair) streaks_[kUngapped] = 0;
        source_ = kUngapped;
        only_alignment_ = result.alignment;
        return go_to(Step::kAnchor);
      }
      if (!state.is_pair && streaks_[kUngapped] >= state.streak_limit) return Outcome::kEnded;
      if (!result.undecided) return Outcome::kRunning;
    }
    const u32 reach = lesser(gap, settings.padding);
    if (!frame_seed(context, mate, diagonal, reach, anchor_fill_)) return Outcome::kRunning;
    state.visited.mark(context, state.arena, anchor_, diagonal, reach);
    ++state.counts.fills;
    ++streaks_[kFilled];
    source_ = kFilled;
    return go_to(Step::kAnchorFilled, Outcome::kNeedsFill);
  }

  GPUALIGN_HD Outcome judge_fill(const ReadState& state) {
    if (anchor_fill_.attempts.empty()) {
      const bool gives_up = !state.is_pair && streaks_[kFilled] >= state.streak_limit;
      return gives_up ? Outcome::kEnded : go_to(Step::kRow);
    }
    if (!state.is_pair) streaks_[kFilled] = 0;
    return go_to(Step::kAnchor);
  }

  GPUALIGN_HD Outcome take_anchor(const Context& context, ReadState& state) {
    const Settings& settings = context.settings;
    Mate& mate = state.mates[anchor_];
    alignment_ = source_ == kFilled ? anchor_fill_.next(mate.floor, state.random) : only_alignment_;
    only_alignment_ = nullptr;
    if (alignment_ == nullptr) return end_row();
    if (!state.visited.claim(context, state.arena, Visited::kSharedSet, *alignment_)) {
      return Outcome::kRunning;
    }
    if (state.is_pair) return seek_partner(context, state);
    mate.singles.record(settings, state.arena, alignment_);
    if (state.finished(anchor_)) return Outcome::kEnded;
    if (mate.singles.has_bar(settings) && mate.singles.bar() >= mate.floor) {
      mate.floor = lesser(mate.singles.bar() + 1, mate.perfect);
    }
    return Outcome::kRunning;
  }

  GPUALIGN_HD Outcome end_row() {
    u32& misses = list.entries[entry_].misses;
    misses = has_paired_ ? 0 : misses + 1;
    if (has_paired_) streaks_[source_] = 0;
    return go_to(Step::kRow);
  }

  GPUALIGN_HD Outcome seek_partner(const Context& context, ReadState& state) {
    const Mate& other = state.mates[1 - anchor_];
    if (state.finished(1 - anchor_) && !state.finished(anchor_)) is_seeking_ = false;
    has_partner_ = false;
    i32 floor = other.floor;
    if (state.pairs.has_bar(context.settings)) {
      floor = greater(floor, pair_target(state) - alignment_->score);
    }
    if (!is_seeking_ || other.packed.filtered ||
        !frame_partner(context, state, anchor_, *alignment_, floor, partner_fill_)) {
      return go_to(Step::kLoneAnchor);
    }
    ++state.counts.mate_fills;
    return go_to(Step::kPartner, Outcome::kNeedsFill);
  }

  GPUALIGN_HD Outcome take_partner(const Context& context, ReadState& state) {
    const Settings& settings = context.settings;
    const Alignment* partner = partner_fill_.next(partner_fill_.floor, state.random);
    if (partner != nullptr)
      state.visited.claim(context, state.arena, Visited::kSharedSet, *partner);
    if (partner == nullptr || state.pairs.closed) {
      return go_to(has_partner_ ? Step::kAnchor : Step::kLoneAnchor);
    }
    has_partner_ = true;
    const Alignment* first = anchor_ == 0 ? alignment_ : partner;
    const Alignment* second = anchor_ == 0 ? partner : alignment_;
    GPUALIGN_ROLLED
    for (u32 mate = 0; mate < 2; ++mate)
      record_single(context, state, mate, mate == 0 ? first : second);
    if (is_concordant(settings.pairs, *first, *second)) {
      has_paired_ = true;
      state.pairs.record(settings, state.arena, first, second);
      if (state.pairs.closed && settings.reporting == Reporting::kFirstK) {
        state.mates[0].singles.closed = state.mates[1].singles.closed = true;
      }
      if (!(state.finished(0) && state.finished(1)) && raise_floor_for_pairs(context, state) &&
          state.mates[anchor_].floor > alignment_->score) {
        return go_to(Step::kAnchor);
      }
    }
    return state.finished(anchor_) ? Outcome::kEnded : Outcome::kRunning;
  }

  GPUALIGN_HD Outcome keep_lone_anchor(const Context& context, ReadState& state) {
    const PairPolicy& policy = context.settings.pairs;
    if (policy.mixed || policy.discordant) {
      if (!state.mates[anchor_].singles.closed) record_single(context, state, anchor_, alignment_);
      if (state.finished(anchor_)) return Outcome::kEnded;
    }
    return go_to(Step::kAnchor);
  }

  static GPUALIGN_HD void record_single(const Context& context, ReadState& state, u32 mate,
                                        const Alignment* alignment) {
    if (state.visited.claim(context, state.arena, mate, *alignment)) {
      state.mates[mate].singles.record(context.settings, state.arena, alignment);
    }
  }

  Fill anchor_fill_;
  Fill partner_fill_;
  const Alignment* only_alignment_ = nullptr;  // of a row that needed no fill
  const Alignment* alignment_ = nullptr;       // the anchor's present one
  u32 streaks_[3] = {};                        // by Source
  u32 anchor_ = 0;
  u32 entry_ = 0;
  Step step_ = Step::kRow;
  Source source_ = kWholeRead;
  bool whole_reads_ = false;
  bool is_in_entry_ = false;    // it has given a row in this pass
  bool has_rows_left_ = false;  // for another pass
  bool is_seeking_ = false;
  bool has_paired_ = false;   // this row
  bool has_partner_ = false;  // this alignment, concordant or not
};

}  // namespace gpualign::bowtie2
