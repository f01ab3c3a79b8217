// A Team is the threads that search one read together: one on the CPU, a warp on the GPU. Its size
// changes no result. All of its threads make each call below, which also orders their memory.
//
//   kSize, rank()      at most 32 threads; the leader has rank 0
//   sync()
//   ballot(vote)       a bit for each thread that votes true
//   peers(key)         a bit for each thread with the same key
//   max(value)
//   from(rank, value)  that thread's value
//
// State that all threads read is written by one, with such a call before and after the write.
#pragma once

#include "gpualign/bits.hpp"

namespace gpualign::bowtie2 {

struct OneThread {
  static constexpr u32 kSize = 1;

  static GPUALIGN_HD u32 rank() { return 0; }
  static GPUALIGN_HD void sync() {}
  static GPUALIGN_HD u32 ballot(bool vote) { return vote ? 1 : 0; }
  static GPUALIGN_HD u32 peers(u64 /*key*/) { return 1; }
  static GPUALIGN_HD u64 max(u64 value) { return value; }
  template <typename T>
  static GPUALIGN_HD T from(u32 /*rank*/, T value) {
    return value;
  }
};

// The leader changes shared state, while the others wait.
template <typename Team, typename Change>
GPUALIGN_HD void as_leader(Team team, const Change& change) {
  team.sync();
  if (team.rank() == 0) change();
  team.sync();
}

// The lowest rank that votes true, or the team's size.
template <typename Team>
GPUALIGN_HD u32 first_to_vote(Team team, bool vote) {
  const u32 votes = team.ballot(vote);
  return votes == 0 ? Team::kSize : lowest_bit(votes);
}

// How many of a ballot's threads have a lower rank than this one.
template <typename Team>
GPUALIGN_HD u32 count_before(Team team, u32 threads) {
  return popcount(threads & ((1U << team.rank()) - 1));
}

}  // namespace gpualign::bowtie2
