// Draws rows from the large ranges of a round's seeds: first a range by its weight, then a row.
#pragma once

#include "gpualign/aligners/bowtie2/picker.hpp"
#include "gpualign/aligners/bowtie2/read_state.hpp"

namespace gpualign::bowtie2 {

class RowSampler {
 public:
  struct Row {
    const Hit* hit;
    u64 row;
  };

  GPUALIGN_HD void clear() {
    ranges_.clear();
    samples_.clear();
    total_weight_ = 0;
    rows_ = 0;
    first_open_ = 0;
    next_ = 0;
  }

  GPUALIGN_HD void add(const Settings& settings, Arena& arena, const Hit& hit) {
    const double length = hit.grown + 1;
    const auto size = static_cast<double>(hit.range.size);
    const double weight = (length * length) / (size * size);
    ranges_.push(arena, {&hit, weight, Picker(settings, arena, hit.range.size)});
    total_weight_ += weight;
    rows_ += hit.range.size;
  }

  // After the last range.
  GPUALIGN_HD void limit(Arena& arena, u64 most_rows) {
    rows_ = lesser(rows_, most_rows);
    samples_.reserve(arena, rows_);
  }

  [[nodiscard]] GPUALIGN_HD bool is_complete() const { return samples_.size() == rows_; }

  // Each thread draws a sample, as if all before it took two draws and emptied no range. Those up
  // to the first that did otherwise are kept.
  template <typename Team>
  GPUALIGN_HD void draw(Team team, ReadState& state) {
    const u32 rank = team.rank();
    Random random = state.random.after(2 * rank);
    const u32 number = choose_range(random.fraction() * total_weight_);
    LargeRange& range = ranges_[number];
    const u32 sharers = team.peers(number);
    const u32 turn = range.picker.drawn() + count_before(team, sharers);
    const Picker::Ticket ticket = range.picker.draw(random, turn);
    const bool is_repeated = count_before(team, team.peers(u64{number} << 32 | ticket.value)) > 0 &&
                             range.picker.retries_at(turn);
    const bool empties = turn + 1 == range.picker.size();
    const bool is_last = ticket.took_retries || empties || samples_.size() + rank + 1 == rows_;
    const u32 kept = lesser(first_to_vote(team, is_repeated), first_to_vote(team, is_last) + 1);
    const u32 keepers = team.ballot(rank < kept);
    if (rank < kept) {
      range.picker.note(turn, ticket.value);
      if ((sharers & keepers) >> rank == 1) range.picker.count_up_to(turn);
    }
    if (keepers >> rank == 1) {
      state.random = random;
      if (empties) total_weight_ -= range.weight;
      if (empties) range.weight = 0;
      while (first_open_ < ranges_.size() && ranges_[first_open_].weight == 0) ++first_open_;
    }
    samples_.push_each(team, state.arena, rank < kept, {number, ticket.value});
  }

  [[nodiscard]] GPUALIGN_HD bool has_next() const { return next_ < samples_.size(); }

  GPUALIGN_HD Row next(Arena& arena) {
    const Sample sample = samples_[next_++];
    LargeRange& range = ranges_[sample.range];
    return {range.hit, range.hit->range.top + range.picker.redeem(sample.ticket, arena)};
  }

 private:
  struct LargeRange {
    const Hit* hit;
    double weight;  // 0 once it is empty
    Picker picker;
  };

  struct alignas(8) Sample {
    u32 range;
    u32 ticket;
  };

  [[nodiscard]] GPUALIGN_HD u32 choose_range(double mark) const {
    u32 chosen = first_open_;
    double sum = 0;
    GPUALIGN_ROLLED
    for (u32 number = first_open_; number < ranges_.size(); ++number) {
      const double weight = ranges_[number].weight;
      if (weight > 0) chosen = number;
      sum += weight;
      if (mark < sum) break;
    }
    return chosen;
  }

  List<LargeRange> ranges_;
  List<Sample> samples_;
  double total_weight_ = 0;
  u64 rows_ = 0;        // to be drawn
  u32 first_open_ = 0;  // the ranges before it are empty
  u32 next_ = 0;
};

}  // namespace gpualign::bowtie2
