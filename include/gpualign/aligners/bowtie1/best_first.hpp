// The best-first engine: single reads under --best, -M or -v 3 and, with kWithPairs, pairs.
// depth_first.hpp says how an engine is driven.
#pragma once

#include "gpualign/aligners/bowtie1/mate_alternation.hpp"
#include "gpualign/aligners/bowtie1/mate_scan.hpp"
#include "gpualign/aligners/bowtie1/range_source.hpp"
#include "gpualign/aligners/bowtie1/sole_anchor.hpp"

namespace gpualign::bowtie1 {

template <typename Row, bool kWithPairs>
class BestFirstSearch {
 public:
  Workspace<Row> work;

  GPUALIGN_HD void start(const Context& context, PackedRead read, Arena arena) {
    const SearchPlan& plan = context.plan;
    work.start(read, arena);
    round_.start_read(plan.backtrack_limit);
    emission_random_ = Random(read.random_seed());
    best_stratum_ = kUnlimited;
    alternation_ = 0;
    phase_ = Phase::kCreateSource;
    u32 shorter = read.length();
    if (paired()) {
      const u32 mate_length = read.mate(1).length();
      shorter = lesser(shorter, mate_length);
      work.finished = plan.pairs.max_span <= greater(read.length(), mate_length);
      scan_.known = {};
      anchors_left_ = plan.pairs.anchor_limit;
      orientation_ = 0;
      anchored_mates_ = 0;
      if (!plan.pairs.together) phase_ = Phase::kNextOrientation;
    }
    if (shorter < plan.min_length) work.finished = true;
  }

  // The phases stand in the order in which they follow each other, so that one call usually gets
  // from the end of a walk to the start of the next.
  GPUALIGN_HD void decide(const Context& context) {
    if (kWithPairs && phase_ == Phase::kNextOrientation) next_orientation(context);
    if (phase_ == Phase::kCreateSource && !work.ended()) create_source(context);
    if (work.ended()) return;
    round_.after_walk(context, work);
    if (work.ended()) return;
    if (phase_ == Phase::kInRound && !round_.running()) end_round(context);
    if (phase_ == Phase::kLocated) take_place(context);
    if (kWithPairs && (phase_ == Phase::kScanning || phase_ == Phase::kPeeking)) scan(context);
    if (kWithPairs && phase_ == Phase::kProving && !work.ended()) prove(context);
    if (work.ended()) return;
    if (phase_ == Phase::kNextRow) {
      phase_ = work.locate_next_row(context) ? Phase::kLocated : Phase::kNextRound;
    }
    if (phase_ == Phase::kNextRound) next_round(context);
    round_.start_walk(context, work);
  }

 private:
  using Proof = SoleAnchorProof<Row>;

  enum class Phase : u32 {
    kNextOrientation,
    kCreateSource,
    kInRound,
    kLocated,
    kScanning,
    kPeeking,
    kProving,
    kNextRow,
    kNextRound
  };

  [[nodiscard]] GPUALIGN_HD bool paired() const {
    return kWithPairs && work.read.has(PackedRead::kHasMate);
  }
  [[nodiscard]] GPUALIGN_HD bool mates_alternate() const { return kWithPairs && alternation_ != 0; }
  [[nodiscard]] GPUALIGN_HD MateAlternation<Row>& alternation() const {
    return work.arena.template at<MateAlternation<Row>>(alternation_);
  }

  // The budget and the emission stream run on through both orientations; all else starts afresh.
  GPUALIGN_HD void next_orientation(const Context& context) {
    const PairPlan& plan = context.plan.pairs;
    if (mates_alternate()) ++orientation_;
    while (orientation_ < 2 && (plan.orientations >> orientation_ & 1) == 0) ++orientation_;
    if (orientation_ == 2) {
      work.finished = true;
      return;
    }
    work.arena.release_from(Arena::kFirstOffset);
    scan_.known = {};
    anchors_left_ = plan.anchor_limit;
    alternation_ = work.arena.allocate(sizeof(MateAlternation<Row>));
    if (alternation_ != 0) alternation() = {};
    phase_ = Phase::kCreateSource;
  }

  GPUALIGN_HD void create_source(const Context& context) {
    const PairPlan& pairs = context.plan.pairs;
    const u32 side = mates_alternate() && alternation().sources[0] != 0 ? 1 : 0;
    source_ =
        round_.create(context, work, paired() ? pairs.passes : context.plan.single, [&](Pass pass) {
          return !mates_alternate() ||
                 (pass.mate == (side ^ orientation_) &&
                  pairs.orientation_of(pass.mate, pass.reverse) == orientation_);
        });
    if (mates_alternate()) alternation().sources[side] = source_;
    phase_ = Phase::kInRound;
  }

  GPUALIGN_HD void next_round(const Context& context) {
    if (mates_alternate()) {
      MateAlternation<Row>& mates = alternation();
      if (mates.aside_is_next != 0) {
        mates.aside_is_next = 0;
        work.found = mates.aside;
        return begin_range();
      }
      phase_ = Phase::kCreateSource;
      if (mates.sources[1] == 0) return;
      phase_ = Phase::kNextOrientation;
      source_ = mates.choose(work.arena);
      if (source_ == 0) return;
    } else {
      const auto& source = work.arena.template at<RangeSource<Row>>(source_);
      const bool mate_ruled_out = paired() && source.holding == 0 &&
                                  (source.unfinished[0] == 0 || source.unfinished[1] == 0);
      work.finished = source.finished() || mate_ruled_out ||
                      (context.plan.strata && source.scheduler.cost / kStratumCost > best_stratum_);
      if (work.finished) return;
    }
    round_.begin(work, source_);
    phase_ = Phase::kInRound;
  }

  GPUALIGN_HD void end_round(const Context& context) {
    phase_ = Phase::kNextRound;
    if (!round_.yielded()) return;
    if (mates_alternate()) {
      using Verdict = typename MateAlternation<Row>::Verdict;
      const Verdict verdict = alternation().take(context.plan, work.found);
      if (verdict == Verdict::kEndOrientation) phase_ = Phase::kNextOrientation;
      if (verdict != Verdict::kEmit) return;
    }
    begin_range();
  }

  GPUALIGN_HD void begin_range() {
    work.begin_range(emission_random_.draw());
    phase_ = Phase::kNextRow;
  }

  GPUALIGN_HD void take_place(const Context& context) {
    const Place place = work.located_place(context);
    phase_ = Phase::kNextRow;
    if (place.fragment == Place::kNowhere) return;
    if (paired()) {
      scan_.begin(context, work, place);
      phase_ = Phase::kScanning;
    } else {
      work.add_hit(context, place);
      best_stratum_ = lesser(best_stratum_, work.found.stratum);
    }
  }

  GPUALIGN_HD void scan(const Context& context) {
    using Progress = typename MateScan<Row>::Progress;
    const bool peeks = phase_ == Phase::kPeeking;
    const Progress progress = scan_.advance(context, work, peeks);
    if (progress == Progress::kScanning) return;
    phase_ = Phase::kNextRow;
    if (peeks) {
      work.finished = progress == Progress::kNothing;
      return;
    }
    if (progress == Progress::kPaired) best_stratum_ = lesser(best_stratum_, scan_.paired_stratum);
    if (anchors_left_ == kUnlimited || --anchors_left_ > 0) return begin_proof(context);
    if (mates_alternate()) {
      phase_ = Phase::kNextOrientation;
    } else {
      work.finished = true;
    }
  }

  // No new pair is left to find if a mate has no other alignment, and the rest of this anchor's
  // window holds no partner.
  GPUALIGN_HD void begin_proof(const Context& context) {
    const u32 mate = 1U << work.found.pass.mate;
    const bool is_first = (anchored_mates_ & mate) == 0;
    anchored_mates_ |= mate;
    if (!is_first || work.ended() || !scan_.sees_all_partners(context.plan.pairs, work) ||
        !Proof::is_worth_trying(context, work)) {
      return;
    }
    proof_ = work.arena.allocate(sizeof(Proof));
    if (proof_ == 0) return;
    work.arena.template at<Proof>(proof_) = Proof(context, work, scan_.anchor());
    phase_ = Phase::kProving;
  }

  GPUALIGN_HD void prove(const Context& context) {
    Proof& stored = work.arena.template at<Proof>(proof_);
    Proof proof = stored;
    const typename Proof::Verdict verdict = proof.advance(context, work);
    stored = proof;
    if (verdict == Proof::Verdict::kProven) phase_ = Phase::kPeeking;
    if (verdict == Proof::Verdict::kGivenUp) phase_ = Phase::kNextRow;
  }

  Phase phase_ = Phase::kCreateSource;
  SourceRound<Row> round_;
  u32 source_ = 0;
  Random emission_random_;
  u32 best_stratum_ = 0;

  MateScan<Row> scan_;
  u32 alternation_ = 0;  // 0 with --best
  u32 orientation_ = 0;
  u32 anchors_left_ = 0;
  u32 anchored_mates_ = 0;  // a bit for each
  u32 proof_ = 0;
};

}  // namespace gpualign::bowtie1
