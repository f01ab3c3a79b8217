// The cells of a fill where a trace may start. They lie in groups that know their best, so that
// dropping some looks only at the groups that could hold them.
#pragma once

#include "gpualign/aligners/bowtie2/settings.hpp"
#include "gpualign/aligners/bowtie2/team.hpp"

namespace gpualign::bowtie2 {

// The highest number is tried first. 0 is none.
struct Candidate {
  u64 number;

  static GPUALIGN_HD Candidate at(u32 row, u32 column, i32 score) {
    return {static_cast<u64>(score + kLargestScore + 1) << 48 | u64{row} << 32 | column};
  }
  [[nodiscard]] GPUALIGN_HD i32 score() const {
    return static_cast<i32>(number >> 48) - kLargestScore - 1;
  }
  [[nodiscard]] GPUALIGN_HD u32 row() const { return static_cast<u16>(number >> 32); }
  [[nodiscard]] GPUALIGN_HD u32 column() const { return static_cast<u32>(number); }
};

struct alignas(16) CandidateGroup {
  u64 best;
  u32 first;
  u32 end;
};

struct CandidateMemory {
  u64* numbers;
  u32 room;                // for each thread
  CandidateGroup* groups;  // one for each row, and at least one for each thread
};

// Group g is collected by the thread of rank g % kSize.
template <typename Team>
class Candidates {
 public:
  GPUALIGN_HD Candidates(Team team, const CandidateMemory& memory) : team_(team), memory_(memory) {}

  GPUALIGN_HD void keep(Candidate candidate) {
    if (count_ < memory_.room) at(team_.rank(), count_) = candidate.number;
    ++count_;
    best_ = greater(best_, candidate.number);
  }

  GPUALIGN_HD void close_group(u32 group) {
    memory_.groups[group] = {best_, first_, count_};
    best_ = 0;
    first_ = count_;
  }

  // After the last group. The most that a thread has; above the room, they are not all stored.
  [[nodiscard]] GPUALIGN_HD u32 finish(u32 groups) {
    groups_ = groups;
    return static_cast<u32>(team_.max(count_));
  }

  [[nodiscard]] GPUALIGN_HD Candidate best() const {
    u64 best = 0;
    team_.sync();
    GPUALIGN_ROLLED
    for (u32 first = team_.rank(); first < groups_; first += kAtOnce * Team::kSize) {
      for (u32 i = 0, group = first; i < kAtOnce; ++i, group += Team::kSize) {
        best = greater(best, group < groups_ ? memory_.groups[group].best : 0);
      }
    }
    return {team_.max(best)};
  }

  // Drops those within `radius` of a cell, where each row is a group.
  GPUALIGN_HD void drop_near(Candidate tried, u32 radius) const {
    const u32 end = lesser(tried.row() + radius + 1, groups_);
    GPUALIGN_ROLLED
    for (u32 row = tried.row() - lesser(tried.row(), radius) + team_.rank(); row < end;
         row += Team::kSize) {
      drop(row, [=](Candidate each) { return is_near(each.column(), tried.column(), radius); });
    }
  }

  // The same, where each thread has one group.
  GPUALIGN_HD void drop_own_near(Candidate tried, u32 radius) {
    count_ = drop(team_.rank(), [=](Candidate each) {
      return is_near(each.row(), tried.row(), radius) &&
             is_near(each.column(), tried.column(), radius);
    });
  }

  // Of that one group; none past its end.
  [[nodiscard]] GPUALIGN_HD Candidate own(u32 index) const {
    return {index < count_ ? at(team_.rank(), index) : 0};
  }

 private:
  // A GPU waits once for several loads only if no store stands between them.
  static constexpr u32 kAtOnce = kOnGpu ? 6 : 1;

  static GPUALIGN_HD bool is_near(u32 a, u32 b, u32 radius) { return a - b + radius <= 2 * radius; }

  // Gives the group's new end.
  template <typename Drops>
  GPUALIGN_HD u32 drop(u32 number, const Drops& drops) const {
    const CandidateGroup old = memory_.groups[number];
    CandidateGroup kept{0, old.first, old.first};
    const u64* next = &at(number, old.first);
    GPUALIGN_ROLLED
    for (u32 index = old.first; index < old.end; index += kAtOnce, next += kAtOnce * Team::kSize) {
      Candidate cells[kAtOnce];
      for (u32 i = 0; i < kAtOnce; ++i)
        cells[i] = {index + i < old.end ? next[i * Team::kSize] : 0};
      for (const Candidate cell : cells) {
        if (cell.number == 0 || drops(cell)) continue;
        at(number, kept.end++) = cell.number;
        kept.best = greater(kept.best, cell.number);
      }
    }
    memory_.groups[number] = kept;
    return kept.end;
  }

  [[nodiscard]] GPUALIGN_HD u64& at(u32 group, u32 index) const {
    return memory_.numbers[index * Team::kSize + group % Team::kSize];
  }

  Team team_;
  CandidateMemory memory_;
  u32 groups_ = 0;
  // This thread's.
  u32 count_ = 0;
  u32 first_ = 0;
  u64 best_ = 0;
};

}  // namespace gpualign::bowtie2
