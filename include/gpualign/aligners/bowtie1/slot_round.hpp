// One turn of the lane in a scheduler's slot, which is either plain or has two stages.
#pragma once

#include "gpualign/aligners/bowtie1/lane.hpp"
#include "gpualign/aligners/bowtie1/scheduler.hpp"

namespace gpualign::bowtie1 {

// A finder, and a scheduler of the extensions of what it has found. To the scheduler above, the
// two are one lane. Its key lags behind theirs in Bowtie's way, which sets the order of hits.
struct TwoStageLane {
  static constexpr u32 kNever = Slot::kFinished - 1;

  Lane finder;
  Scheduler extensions;
  u32 finder_key;
  u32 spare_lane;  // a finished extension, whose memory the next one takes
  bool finder_finished;
  bool extensions_finished;  // not at first, though there are none: finding that out takes a turn
};

template <typename Row>
class SlotTurn {
 public:
  LaneTurn<Row> lane_turn;

  [[nodiscard]] GPUALIGN_HD bool running() const { return phase_ != Phase::kOver; }
  // Once it is over:
  [[nodiscard]] GPUALIGN_HD bool yielded() const { return yielded_; }  // into work.found
  [[nodiscard]] GPUALIGN_HD u32 key() const { return slot_.key; }      // or Slot::kFinished

  GPUALIGN_HD void begin(const Context& context, Workspace<Row>& work, Slot slot) {
    slot_ = slot;
    yielded_ = false;
    phase_ = Phase::kPlain;
    const u32 lane =
        work.arena.template at<Lane>(slot.lane).pass.finder ? choose_stage(work) : slot.lane;
    if (running()) lane_turn.begin(context, work, lane);
  }

  GPUALIGN_HD void after_walk(const Context& context, Workspace<Row>& work, Ranking& ranking) {
    lane_turn.after_walk(context, work);
    if (!running() || lane_turn.running() || work.arena.overflowed()) return;
    if (phase_ == Phase::kPlain) {
      yielded_ = lane_turn.yielded();
      slot_.key = key_after_turn(work);
      phase_ = Phase::kOver;
      return;
    }
    TwoStageLane& both = stages(work);
    if (phase_ == Phase::kFinder) end_finder_turn(work, both, ranking);
    if (phase_ == Phase::kExtension) end_extension_turn(work, both, ranking);
    if (phase_ != Phase::kRankAfterFinder && phase_ != Phase::kRankAfterExtension) return;
    if (work.arena.overflowed() || !ranking.advance(work.arena, both.extensions)) return;

    const u32 key_before = both.extensions.key;
    both.extensions_finished = both.extensions.lane_count() == 0;
    if (!both.extensions_finished) both.extensions.key = both.extensions.slot(work.arena, 0).key;
    if (phase_ == Phase::kRankAfterFinder) return follow_finder_key(both);
    if (both.extensions.key > key_before) slot_.key = lesser(both.finder_key, both.extensions.key);
    phase_ = Phase::kOver;
  }

 private:
  enum class Phase : u32 {
    kOver,
    kPlain,
    kFinder,
    kExtension,
    kRankAfterFinder,
    kRankAfterExtension
  };

  [[nodiscard]] GPUALIGN_HD TwoStageLane& stages(const Workspace<Row>& work) const {
    return work.arena.template at<TwoStageLane>(slot_.lane);
  }

  [[nodiscard]] GPUALIGN_HD u32 key_after_turn(const Workspace<Row>& work) const {
    return lane_turn.lane_finished() ? Slot::kFinished
                                     : work.arena.template at<Lane>(lane_turn.lane_offset()).key();
  }

  // Gives the lane that runs, unless the turn is over already.
  GPUALIGN_HD u32 choose_stage(Workspace<Row>& work) {
    TwoStageLane& both = stages(work);
    phase_ = Phase::kOver;
    if (both.finder_finished && both.extensions_finished) {
      slot_.key = Slot::kFinished;
      return 0;
    }
    if (both.finder_finished) both.finder_key = TwoStageLane::kNever;
    if (both.extensions_finished) both.extensions.key = TwoStageLane::kNever;
    const u32 lower_key = lesser(both.finder_key, both.extensions.key);
    if ((both.finder_finished || both.extensions_finished) && lower_key > slot_.key) {
      slot_.key = lower_key;
      return 0;
    }
    if (both.finder_key < both.extensions.key) {
      phase_ = Phase::kFinder;
      return slot_.lane;
    }
    both.extensions_finished = both.extensions.lane_count() == 0;
    if (both.extensions_finished) return 0;
    phase_ = Phase::kExtension;
    return both.extensions.slot(work.arena, 0).lane;
  }

  GPUALIGN_HD void end_finder_turn(Workspace<Row>& work, TwoStageLane& both, Ranking& ranking) {
    both.finder_finished = lane_turn.lane_finished();
    if (!both.finder_finished) both.finder_key = both.finder.key();
    if (!lane_turn.yielded()) return follow_finder_key(both);

    const Found<Row>& found = work.found;
    const bool reuses = both.spare_lane != 0;
    const u32 offset = reuses ? both.spare_lane : work.arena.allocate(sizeof(Lane));
    if (offset == 0) return;
    both.spare_lane = 0;
    Lane& lane = work.arena.template at<Lane>(offset);
    BranchHeap heap = reuses ? lane.heap : BranchHeap();
    heap.clear();
    lane = {.pass = found.pass.extension(),
            .live_cost = found.cost(),
            .random = Random(work.read.mate(found.pass.mate).random_seed()),
            .variant = found.as_variant(work.arena),
            .root_penalty = found.penalty,
            .heap = heap};
    both.extensions.append(work.arena, {offset, found.cost()});
    ranking.begin(both.extensions, both.extensions.lane_count() - 1);
    phase_ = Phase::kRankAfterFinder;
  }

  GPUALIGN_HD void follow_finder_key(const TwoStageLane& both) {
    // Finished extensions have the key kNever.
    if (both.finder_key > slot_.key) slot_.key = lesser(both.finder_key, both.extensions.key);
    phase_ = Phase::kOver;
  }

  GPUALIGN_HD void end_extension_turn(Workspace<Row>& work, TwoStageLane& both, Ranking& ranking) {
    yielded_ = lane_turn.yielded();
    Slot& front = both.extensions.slot(work.arena, 0);
    const u32 key = key_after_turn(work);
    if (key == Slot::kFinished) both.spare_lane = front.lane;
    phase_ = key != front.key ? Phase::kRankAfterExtension : Phase::kOver;
    front.key = key;
    ranking.begin(both.extensions, 0);
  }

  Phase phase_ = Phase::kOver;
  Slot slot_{};
  bool yielded_ = false;
};

}  // namespace gpualign::bowtie1
