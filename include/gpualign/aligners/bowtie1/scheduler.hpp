// A list of frontiers in order of their costs, and the ranking that keeps it so.
#pragma once

#include "gpualign/aligners/bowtie1/arena.hpp"
#include "gpualign/aligners/bowtie1/random.hpp"

namespace gpualign::bowtie1 {

struct alignas(8) Slot {
  static constexpr u32 kFinished = ~u32{0};

  u32 frontier;  // its offset
  u32 cost;      // or kFinished
};

struct alignas(Arena::kAlignment) Scheduler {
  ArenaArray<Slot, 4> slots{};
  u32 front = 0;  // earlier slots are dead
  u32 cost = 0;
  Random random{};

  [[nodiscard]] GPUALIGN_HD u32 frontier_count() const { return slots.size() - front; }
  [[nodiscard]] GPUALIGN_HD Slot& slot(const Arena& arena, u32 index) const {
    return slots.at(arena, front + index);
  }

  // Does nothing on overflow.
  GPUALIGN_HD void append(Arena& arena, Slot entry) {
    if (frontier_count() == 0) {
      front = 0;
      slots.resize(0);
    }
    if (!slots.make_room(arena)) return;
    slots.at(arena, slots.size()) = entry;
    slots.resize(slots.size() + 1);
  }
};

// A selection sort that tosses a coin at every tie and deletes finished frontiers. Any other sort
// would leave the stream elsewhere. A list can be long, so it works in instalments.
class Ranking {
 public:
  GPUALIGN_HD void begin(const Scheduler& scheduler) {
    slot_ = rival_ = scheduler.front;
    stray_ = kAnywhere;
  }

  // For a list that is in order but for its frontier number `stray`, and where no frontier but the
  // first is finished. The result is the same, in n log n time instead of quadratic.
  GPUALIGN_HD void begin(const Scheduler& scheduler, u32 stray) {
    begin(scheduler);
    stray_ = scheduler.front + stray;
  }

  // True when the list is sorted.
  [[nodiscard]] GPUALIGN_HD bool advance(const Arena& arena, Scheduler& stored) {
    Scheduler scheduler = stored;
    const auto at = [&](u32 index) -> Slot& { return scheduler.slots.at(arena, index); };
    const u32 end = scheduler.slots.size();
    for (u32 effort = 0; slot_ < end && effort < kInstalment; ++effort) {
      const Slot holder = at(slot_);
      if (holder.cost == Slot::kFinished) {
        // Closing up from the front is cheap: only a short list loses any frontier but its first.
        GPUALIGN_ROLLED
        for (u32 index = slot_; index > scheduler.front; --index) at(index) = at(index - 1);
        ++scheduler.front;
        rival_ = ++slot_;
        continue;
      }
      if (rival_ == slot_) winner_ = rival_++;
      Slot best = winner_ == slot_ ? holder : at(winner_);
      GPUALIGN_ROLLED
      for (; rival_ < end && effort < kInstalment; ++rival_, ++effort) {
        const Slot rival = at(rival_);
        if (stray_ != kAnywhere && rival_ != stray_ && rival.cost >= best.cost) {
          // Up to `stop` the ties come first, and no frontier after them can win.
          const u32 stop = rival_ < stray_ ? stray_ : end;
          const u32 ties =
              rival.cost > best.cost ? 0 : count_ties(arena, scheduler, stop, best.cost);
          if (const u32 nth = scheduler.random.last_true_toss(ties); nth != 0) {
            winner_ = rival_ + nth - 1;
            best = at(winner_);
          }
          effort += floor_log2(stop - rival_);
          rival_ = stop - 1;
        } else if (rival.cost < best.cost || (rival.cost == best.cost && scheduler.random.toss())) {
          best = rival;
          winner_ = rival_;
        }
      }
      if (rival_ < end) break;
      if (winner_ != slot_) {
        at(winner_) = holder;
        at(slot_) = best;
        if (stray_ == slot_) stray_ = winner_;
      }
      assert(slot_ == scheduler.front || at(slot_ - 1).cost <= at(slot_).cost);
      rival_ = ++slot_;
    }
    stored.front = scheduler.front;
    stored.random = scheduler.random;
    return slot_ == end;
  }

 private:
  static constexpr u32 kInstalment = 48;
  static constexpr u32 kAnywhere = ~u32{0};

  // From the rival, which has `cost`, through slots that are in order up to `stop`.
  [[nodiscard]] GPUALIGN_HD u32 count_ties(const Arena& arena, const Scheduler& scheduler, u32 stop,
                                           u32 cost) const {
    GPUALIGN_ROLLED
    for (u32 last_tie = rival_; last_tie + 1 < stop;) {
      const u32 middle = (last_tie + stop) / 2;
      const bool tied = scheduler.slots.at(arena, middle).cost == cost;
      last_tie = tied ? middle : last_tie;
      stop = tied ? stop : middle;
    }
    return stop - rival_;
  }

  u32 slot_ = 0;  // the one being filled
  u32 rival_ = 0;
  u32 winner_ = 0;
  u32 stray_ = kAnywhere;  // the only slot, from slot_ on, that may be out of order
};

}  // namespace gpualign::bowtie1
