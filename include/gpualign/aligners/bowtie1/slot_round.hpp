// One round of the frontier in a scheduler's slot, which is either plain or has two stages.
#pragma once

#include "gpualign/aligners/bowtie1/frontier.hpp"
#include "gpualign/aligners/bowtie1/scheduler.hpp"

namespace gpualign::bowtie1 {

// A finder, and a scheduler of the extensions of what it has found. To the scheduler above, the
// two are one frontier. Its cost lags behind theirs in Bowtie's way, which sets the order of hits.
struct TwoStageFrontier {
  static constexpr u32 kNever = Slot::kFinished - 1;

  Frontier finder;
  Scheduler extensions;
  u32 finder_cost;
  u32 spare_frontier;  // a finished extension, whose memory the next one takes
  bool finder_finished;
  bool extensions_finished;  // not at first, though there are none: finding that out takes a round
};

template <typename Row>
class SlotRound {
 public:
  FrontierRound<Row> frontier_round;

  [[nodiscard]] GPUALIGN_HD bool running() const { return phase_ != Phase::kOver; }
  // Once it is over:
  [[nodiscard]] GPUALIGN_HD bool yielded() const { return yielded_; }  // into work.found
  [[nodiscard]] GPUALIGN_HD u32 cost() const { return slot_.cost; }    // or Slot::kFinished

  GPUALIGN_HD void begin(const Context& context, Workspace<Row>& work, Slot slot) {
    slot_ = slot;
    yielded_ = false;
    phase_ = Phase::kPlain;
    const u32 frontier = work.arena.template at<Frontier>(slot.frontier).pass.finder
                             ? choose_stage(work)
                             : slot.frontier;
    if (running()) frontier_round.begin(context, work, frontier);
  }

  GPUALIGN_HD void after_walk(const Context& context, Workspace<Row>& work, Ranking& ranking) {
    frontier_round.after_walk(context, work);
    if (!running() || frontier_round.running() || work.arena.overflowed()) return;
    if (phase_ == Phase::kPlain) {
      yielded_ = frontier_round.yielded();
      slot_.cost = cost_after_round(work);
      phase_ = Phase::kOver;
      return;
    }
    TwoStageFrontier& both = stages(work);
    if (phase_ == Phase::kFinder) end_finder_round(work, both, ranking);
    if (phase_ == Phase::kExtension) end_extension_round(work, both, ranking);
    if (phase_ != Phase::kRankAfterFinder && phase_ != Phase::kRankAfterExtension) return;
    if (work.arena.overflowed() || !ranking.advance(work.arena, both.extensions)) return;

    const u32 cost_before = both.extensions.cost;
    both.extensions_finished = both.extensions.frontier_count() == 0;
    if (!both.extensions_finished) both.extensions.cost = both.extensions.slot(work.arena, 0).cost;
    if (phase_ == Phase::kRankAfterFinder) return follow_finder_cost(both);
    if (both.extensions.cost > cost_before)
      slot_.cost = lesser(both.finder_cost, both.extensions.cost);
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

  [[nodiscard]] GPUALIGN_HD TwoStageFrontier& stages(const Workspace<Row>& work) const {
    return work.arena.template at<TwoStageFrontier>(slot_.frontier);
  }

  [[nodiscard]] GPUALIGN_HD u32 cost_after_round(const Workspace<Row>& work) const {
    return frontier_round.frontier_finished()
               ? Slot::kFinished
               : work.arena.template at<Frontier>(frontier_round.frontier_offset()).cost();
  }

  // Gives the frontier that runs, unless the round is over already.
  GPUALIGN_HD u32 choose_stage(Workspace<Row>& work) {
    TwoStageFrontier& both = stages(work);
    phase_ = Phase::kOver;
    if (both.finder_finished && both.extensions_finished) {
      slot_.cost = Slot::kFinished;
      return 0;
    }
    if (both.finder_finished) both.finder_cost = TwoStageFrontier::kNever;
    if (both.extensions_finished) both.extensions.cost = TwoStageFrontier::kNever;
    const u32 lower_cost = lesser(both.finder_cost, both.extensions.cost);
    if ((both.finder_finished || both.extensions_finished) && lower_cost > slot_.cost) {
      slot_.cost = lower_cost;
      return 0;
    }
    if (both.finder_cost < both.extensions.cost) {
      phase_ = Phase::kFinder;
      return slot_.frontier;
    }
    both.extensions_finished = both.extensions.frontier_count() == 0;
    if (both.extensions_finished) return 0;
    phase_ = Phase::kExtension;
    return both.extensions.slot(work.arena, 0).frontier;
  }

  GPUALIGN_HD void end_finder_round(Workspace<Row>& work, TwoStageFrontier& both,
                                    Ranking& ranking) {
    both.finder_finished = frontier_round.frontier_finished();
    if (!both.finder_finished) both.finder_cost = both.finder.cost();
    if (!frontier_round.yielded()) return follow_finder_cost(both);

    const Found<Row>& found = work.found;
    const bool reuses = both.spare_frontier != 0;
    const u32 offset = reuses ? both.spare_frontier : work.arena.allocate(sizeof(Frontier));
    if (offset == 0) return;
    both.spare_frontier = 0;
    Frontier& frontier = work.arena.template at<Frontier>(offset);
    BranchHeap heap = reuses ? frontier.heap : BranchHeap();
    heap.clear();
    frontier = {.pass = found.pass.extension(),
                .live_cost = found.cost(),
                .random = Random(work.read.mate(found.pass.mate).random_seed()),
                .variant = found.as_variant(work.arena),
                .root_penalty = found.penalty,
                .heap = heap};
    both.extensions.append(work.arena, {offset, found.cost()});
    ranking.begin(both.extensions, both.extensions.frontier_count() - 1);
    phase_ = Phase::kRankAfterFinder;
  }

  GPUALIGN_HD void follow_finder_cost(const TwoStageFrontier& both) {
    // Finished extensions have the cost kNever.
    if (both.finder_cost > slot_.cost) slot_.cost = lesser(both.finder_cost, both.extensions.cost);
    phase_ = Phase::kOver;
  }

  GPUALIGN_HD void end_extension_round(Workspace<Row>& work, TwoStageFrontier& both,
                                       Ranking& ranking) {
    yielded_ = frontier_round.yielded();
    Slot& front = both.extensions.slot(work.arena, 0);
    const u32 cost = cost_after_round(work);
    if (cost == Slot::kFinished) both.spare_frontier = front.frontier;
    phase_ = cost != front.cost ? Phase::kRankAfterExtension : Phase::kOver;
    front.cost = cost;
    ranking.begin(both.extensions, 0);
  }

  Phase phase_ = Phase::kOver;
  Slot slot_{};
  bool yielded_ = false;
};

}  // namespace gpualign::bowtie1
