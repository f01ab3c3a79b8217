// The best-first engine's top scheduler: gives a read's ranges in order of cost, a round at a time.
#pragma once

#include "gpualign/aligners/bowtie1/seed_profile.hpp"
#include "gpualign/aligners/bowtie1/slot_round.hpp"

namespace gpualign::bowtie1 {

// Lives in the arena.
template <typename Row>
struct RangeSource {
  Scheduler scheduler;
  u32 holding;        // `held` lost a strand check and comes next
  u16 unfinished[2];  // frontiers of each mate
  // Bit i of rivals[m][s]: slot i began with a frontier of mate m on the strand other than s.
  u16 rivals[2][2];
  Found<Row> held;

  [[nodiscard]] GPUALIGN_HD bool finished() const {
    return scheduler.frontier_count() == 0 && holding == 0;
  }
};

template <typename Row>
class SourceRound {
 public:
  [[nodiscard]] GPUALIGN_HD bool running() const { return phase_ != Phase::kOver; }
  [[nodiscard]] GPUALIGN_HD bool yielded() const { return yielded_; }  // into work.found

  GPUALIGN_HD void start_read(u32 budget) {
    *this = {};
    slot_round_.frontier_round.budget = budget;
  }

  // Builds a source of the passes that `wanted` accepts, and starts on their first ranking, which
  // runs like a round. Gives its offset, or 0 on overflow.
  template <typename Wanted>
  GPUALIGN_HD u32 create(const Context& context, Workspace<Row>& work, const PassList& list,
                         const Wanted& wanted) {
    source_ = work.arena.allocate(sizeof(RangeSource<Row>));
    if (source_ == 0) return 0;
    RangeSource<Row>& source = source_in(work);
    // Every scheduler draws from mate 1's seed, even one that holds only mate 2's frontiers.
    Scheduler scheduler;
    scheduler.random = Random(work.read.random_seed());
    source.holding = 0;
    u32 unfinished = 0;
    u64 rivals = 0;
    u32 profiled_mate = kUnlimited;
    SeedProfile profile;
    for (u32 i = 0; i < list.count; ++i) {
      const Pass pass = list.passes[i];
      if (!wanted(pass)) continue;
      const PackedRead read = work.read.mate(pass.mate);
      if (pass.mate != profiled_mate) profile = SeedProfile(context.plan, read);
      profiled_mate = pass.mate;
      unfinished += 1 << 16 * pass.mate;
      rivals |= u64{1} << (32 * pass.mate + 16 * (1 - pass.reverse) + scheduler.frontier_count());
      const u32 offset =
          work.arena.allocate(pass.finder ? sizeof(TwoStageFrontier) : sizeof(Frontier));
      if (offset == 0) return 0;
      const u32 min_cost = profile.min_cost(context.plan, pass);
      work.arena.template at<Frontier>(offset) = {.pass = pass,
                                                  .min_cost = min_cost,
                                                  .ruled_out = profile.rules_out(pass) ? 1U : 0U,
                                                  .random = Random(read.random_seed())};
      if (pass.finder) {
        TwoStageFrontier& both = work.arena.template at<TwoStageFrontier>(offset);
        both.extensions = {.cost = min_cost, .random = scheduler.random};
        both.finder_cost = min_cost;
        both.spare_frontier = 0;
        both.finder_finished = both.extensions_finished = false;
      }
      scheduler.append(work.arena, {offset, min_cost});
    }
    source.scheduler = scheduler;
    for (u32 mate = 0; mate < 2; ++mate) {
      source.unfinished[mate] = static_cast<u16>(unfinished >> 16 * mate);
      source.rivals[mate][0] = static_cast<u16>(rivals >> 32 * mate);
      source.rivals[mate][1] = static_cast<u16>(rivals >> (32 * mate + 16));
    }
    yielded_ = false;
    begin_ranking(source);
    return source_;
  }

  GPUALIGN_HD void begin(Workspace<Row>& work, u32 source_offset) {
    source_ = source_offset;
    RangeSource<Row>& source = source_in(work);
    assert(!source.finished());
    yielded_ = source.holding != 0;
    if (yielded_) {
      work.found = source.held;
      source.holding = 0;
      Scheduler& scheduler = source.scheduler;
      if (scheduler.frontier_count() > 0) {
        scheduler.cost = greater(scheduler.cost, scheduler.slot(work.arena, 0).cost);
      }
    } else {
      slot_ = 0;
      phase_ = Phase::kSlotReady;
    }
  }

  // The first half of a decision: from the end of a walk to, at most, the end of the round.
  GPUALIGN_HD void after_walk(const Context& context, Workspace<Row>& work) {
    if (phase_ == Phase::kSlotRunning) {
      slot_round_.after_walk(context, work, ranking_);
      if (!slot_round_.running() && !work.arena.overflowed()) end_slot_round(work);
    }
    if (phase_ == Phase::kRanking) {
      RangeSource<Row>& source = source_in(work);
      if (!ranking_.advance(work.arena, source.scheduler)) return;
      if (source.holding == 0 && source.scheduler.frontier_count() > 0) {
        source.scheduler.cost = source.scheduler.slot(work.arena, 0).cost;
      }
      phase_ = Phase::kOver;
    }
  }

  // The second half: from the start of a round to the start of a walk.
  GPUALIGN_HD void start_walk(const Context& context, Workspace<Row>& work) {
    if (phase_ == Phase::kSlotReady) {
      slot_round_.begin(context, work, source_in(work).scheduler.slot(work.arena, slot_));
      phase_ = Phase::kSlotRunning;
    }
    slot_round_.frontier_round.start_walk(context, work);
  }

 private:
  enum class Phase : u32 { kOver, kSlotReady, kSlotRunning, kRanking };

  [[nodiscard]] GPUALIGN_HD RangeSource<Row>& source_in(const Workspace<Row>& work) const {
    return work.arena.template at<RangeSource<Row>>(source_);
  }

  GPUALIGN_HD void begin_ranking(const RangeSource<Row>& source) {
    ranking_.begin(source.scheduler);
    phase_ = Phase::kRanking;
  }

  GPUALIGN_HD void end_slot_round(Workspace<Row>& work) {
    RangeSource<Row>& source = source_in(work);
    Slot& slot = source.scheduler.slot(work.arena, slot_);
    const bool cost_changed = slot.cost != slot_round_.cost();
    slot.cost = slot_round_.cost();
    if (slot.cost == Slot::kFinished) {
      --source.unfinished[work.arena.template at<Frontier>(slot.frontier).pass.mate];
    }
    if (slot_ != 0) return continue_strand_check(work, source);
    yielded_ = slot_round_.yielded();
    if (yielded_ && begin_strand_check(work, source)) return;
    phase_ = Phase::kOver;
    if (cost_changed) begin_ranking(source);
  }

  // Bowtie means to let the other strand compete for a tie. But it picks the slot by the frontiers'
  // first order, and then runs whichever frontier is in that slot now.
  GPUALIGN_HD bool begin_strand_check(Workspace<Row>& work, RangeSource<Row>& source) {
    const Pass pass = work.found.pass;
    const u32 slots = source.rivals[pass.mate][pass.reverse] & ~u32{1} &
                      ((u32{1} << source.scheduler.frontier_count()) - 1);
    if (slots == 0) return false;
    const u32 slot = lowest_bit(slots);
    check_ceiling_ = greater(source.scheduler.slot(work.arena, slot).cost, source.scheduler.cost);
    if (check_ceiling_ > work.found.cost()) return false;
    source.held = work.found;
    slot_ = slot;
    phase_ = Phase::kSlotReady;
    return true;
  }

  GPUALIGN_HD void continue_strand_check(Workspace<Row>& work, RangeSource<Row>& source) {
    if (!slot_round_.yielded() && slot_round_.cost() <= check_ceiling_) {
      phase_ = Phase::kSlotReady;
      return;
    }
    const Found<Row> first = source.held;
    bool rival_wins = false;
    if (slot_round_.yielded()) {
      const u64 rival_size = work.found.range.size();
      const u64 total = rival_size + first.range.size();
      const u32 draw = source.scheduler.random.draw();
      rival_wins = (draw < total ? draw : draw % static_cast<u32>(total)) < rival_size;
      source.holding = 1;
    }
    if (!rival_wins) {
      source.held = work.found;
      work.found = first;
    }
    begin_ranking(source);
  }

  Phase phase_ = Phase::kOver;
  u32 source_ = 0;
  u32 slot_ = 0;  // above 0 only in a strand check
  u32 check_ceiling_ = 0;
  bool yielded_ = false;
  SlotRound<Row> slot_round_;
  Ranking ranking_;  // also the extensions': the two never rank at once
};

}  // namespace gpualign::bowtie1
