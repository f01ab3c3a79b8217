// The best-first engine's top scheduler: gives a read's ranges in order of cost, a turn at a time.
#pragma once

#include "gpualign/aligners/bowtie1/seed_profile.hpp"
#include "gpualign/aligners/bowtie1/slot_turn.hpp"

namespace gpualign::bowtie1 {

// Lives in the arena.
template <typename Row>
struct RangeSource {
  Scheduler scheduler;
  u32 holding;        // `held` lost a strand check and comes next
  u16 unfinished[2];  // lanes of each mate
  // Bit i of rivals[m][s]: slot i began with a lane of mate m on the strand other than s.
  u16 rivals[2][2];
  Found<Row> held;

  [[nodiscard]] GPUALIGN_HD bool finished() const {
    return scheduler.lane_count() == 0 && holding == 0;
  }
};

template <typename Row>
class SourceTurn {
 public:
  [[nodiscard]] GPUALIGN_HD bool running() const { return phase_ != Phase::kOver; }
  [[nodiscard]] GPUALIGN_HD bool yielded() const { return yielded_; }  // into work.found

  GPUALIGN_HD void start_read(u32 budget) {
    *this = {};
    slot_turn_.lane_turn.budget = budget;
  }

  // Builds a source of the lanes that `wanted` accepts, and starts on their first ranking, which
  // runs like a turn. Gives its offset, or 0 on overflow.
  template <typename Wanted>
  GPUALIGN_HD u32 create(const Context& context, Workspace<Row>& work, const PassList& lanes,
                         const Wanted& wanted) {
    source_ = work.arena.allocate(sizeof(RangeSource<Row>));
    if (source_ == 0) return 0;
    RangeSource<Row>& source = source_in(work);
    // Every scheduler draws from mate 1's seed, even one that holds only mate 2's lanes.
    Scheduler scheduler;
    scheduler.random = Random(work.read.random_seed());
    source.holding = 0;
    u32 unfinished = 0;
    u64 rivals = 0;
    u32 profiled_mate = kUnlimited;
    SeedProfile profile;
    for (u32 i = 0; i < lanes.count; ++i) {
      const Pass pass = lanes.passes[i];
      if (!wanted(pass)) continue;
      const PackedRead read = work.read.mate(pass.mate);
      if (pass.mate != profiled_mate) profile = SeedProfile(context.plan, read);
      profiled_mate = pass.mate;
      unfinished += 1 << 16 * pass.mate;
      rivals |= u64{1} << (32 * pass.mate + 16 * (1 - pass.reverse) + scheduler.lane_count());
      const u32 offset = work.arena.allocate(pass.finder ? sizeof(TwoStageLane) : sizeof(Lane));
      if (offset == 0) return 0;
      const u32 floor = profile.floor(context.plan, pass);
      work.arena.template at<Lane>(offset) = {.pass = pass,
                                              .floor = floor,
                                              .ruled_out = profile.rules_out(pass) ? 1U : 0U,
                                              .random = Random(read.random_seed())};
      if (pass.finder) {
        TwoStageLane& both = work.arena.template at<TwoStageLane>(offset);
        both.extensions = {.key = floor, .random = scheduler.random};
        both.finder_key = floor;
        both.spare_lane = 0;
        both.finder_finished = both.extensions_finished = false;
      }
      scheduler.append(work.arena, {offset, floor});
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

  // The source must not be finished.
  GPUALIGN_HD void begin(Workspace<Row>& work, u32 source_offset) {
    source_ = source_offset;
    RangeSource<Row>& source = source_in(work);
    yielded_ = source.holding != 0;
    if (yielded_) {
      work.found = source.held;
      source.holding = 0;
      Scheduler& scheduler = source.scheduler;
      if (scheduler.lane_count() > 0) {
        scheduler.key = greater(scheduler.key, scheduler.slot(work.arena, 0).key);
      }
    } else {
      slot_ = 0;
      phase_ = Phase::kSlotReady;
    }
  }

  // The first half of a thought: from the end of a walk to, at most, the end of the turn.
  GPUALIGN_HD void after_walk(const Context& context, Workspace<Row>& work) {
    if (phase_ == Phase::kSlotRunning) {
      slot_turn_.after_walk(context, work, ranking_);
      if (!slot_turn_.running() && !work.arena.overflowed()) end_slot_turn(work);
    }
    if (phase_ == Phase::kRanking) {
      RangeSource<Row>& source = source_in(work);
      if (!ranking_.advance(work.arena, source.scheduler)) return;
      if (source.holding == 0 && source.scheduler.lane_count() > 0) {
        source.scheduler.key = source.scheduler.slot(work.arena, 0).key;
      }
      phase_ = Phase::kOver;
    }
  }

  // The second half: from the start of a turn to the start of a walk.
  GPUALIGN_HD void start_walk(const Context& context, Workspace<Row>& work) {
    if (phase_ == Phase::kSlotReady) {
      slot_turn_.begin(context, work, source_in(work).scheduler.slot(work.arena, slot_));
      phase_ = Phase::kSlotRunning;
    }
    slot_turn_.lane_turn.start_walk(context, work);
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

  GPUALIGN_HD void end_slot_turn(Workspace<Row>& work) {
    RangeSource<Row>& source = source_in(work);
    Slot& slot = source.scheduler.slot(work.arena, slot_);
    const bool key_changed = slot.key != slot_turn_.key();
    slot.key = slot_turn_.key();
    if (slot.key == Slot::kFinished) {
      --source.unfinished[work.arena.template at<Lane>(slot.lane).pass.mate];
    }
    if (slot_ != 0) return continue_strand_check(work, source);
    yielded_ = slot_turn_.yielded();
    if (yielded_ && begin_strand_check(work, source)) return;
    phase_ = Phase::kOver;
    if (key_changed) begin_ranking(source);
  }

  // Bowtie means to let the other strand compete for a tie. But it picks the slot by the lanes'
  // first order, and then runs whichever lane is in that slot now.
  GPUALIGN_HD bool begin_strand_check(Workspace<Row>& work, RangeSource<Row>& source) {
    const Pass pass = work.found.pass;
    const u32 slots = source.rivals[pass.mate][pass.reverse] & ~u32{1} &
                      ((u32{1} << source.scheduler.lane_count()) - 1);
    if (slots == 0) return false;
    const u32 slot = lowest_bit(slots);
    check_ceiling_ = greater(source.scheduler.slot(work.arena, slot).key, source.scheduler.key);
    if (check_ceiling_ > work.found.cost()) return false;
    source.held = work.found;
    slot_ = slot;
    phase_ = Phase::kSlotReady;
    return true;
  }

  GPUALIGN_HD void continue_strand_check(Workspace<Row>& work, RangeSource<Row>& source) {
    if (!slot_turn_.yielded() && slot_turn_.key() <= check_ceiling_) {
      phase_ = Phase::kSlotReady;
      return;
    }
    const Found<Row> first = source.held;
    bool rival_wins = false;
    if (slot_turn_.yielded()) {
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
  SlotTurn<Row> slot_turn_;
  Ranking ranking_;  // also the extensions': the two never rank at once
};

}  // namespace gpualign::bowtie1
