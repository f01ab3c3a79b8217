// Hands a block's waiting seats to its warps, all those of one phase before those of another.
#pragma once

#include "cuda/aligners/bowtie2/search_kernel.hpp"
#include "cuda/aligners/bowtie2/warp.cuh"
#include "gpualign/aligners/bowtie2/phase.hpp"

namespace gpualign::bowtie2 {

// Lives in shared memory. What a warp wrote before it posted a seat is seen by the seat's taker.
class PhaseQueue {
 public:
  static constexpr u32 kNoSeat = ~u32{0};

  // By one warp, before any other call.
  __device__ __forceinline__ void clear() { words_[Warp::rank()] = 0; }

  // By one thread.
  __device__ __forceinline__ void add(u32 seat, Phase phase) {
    atomicOr(&words_[static_cast<u32>(phase) * kPhaseWords + seat / 32], 1U << seat % 32);
  }

  __device__ __forceinline__ void post(u32 seat, Phase phase) {
    __threadfence_block();
    Warp::sync();
    if (Warp::rank() == 0) add(seat, phase);
  }

  __device__ __forceinline__ u32 take() {
    const u32 rank = Warp::rank();
    for (;;) {
      Warp::sync();
      const u32 word = atomicOr(&words_[rank], 0);
      const u32 seats = rank < kPhases * kPhaseWords ? word : 0;
      const u32 ready = Warp::ballot(seats != 0);
      if (ready == 0) return kNoSeat;
      const u32 turn = Warp::from(kTurnWord, word);
      const u32 first = turn % kTurnStep * kPhaseWords;
      const u32 in_phase = ready >> first & ((1U << kPhaseWords) - 1);
      if (in_phase == 0) {
        change_phase(turn, seats);
        continue;
      }
      const u32 owner = first + lowest_bit(in_phase);
      const u32 bit = seats & (0 - seats);
      if (Warp::ballot(rank == owner && (atomicAnd(&words_[rank], ~bit) & bit) != 0) == 0) continue;
      __threadfence_block();
      return owner % kPhaseWords * 32 + lowest_bit(Warp::from(owner, bit));
    }
  }

 private:
  static constexpr u32 kPhaseWords = kMostSeats / 32;
  // Holds the present phase, and above it the number of changes.
  static constexpr u32 kTurnWord = Warp::kSize - 1;
  static constexpr u32 kTurnStep = 8;
  // Once in so many changes each phase goes first, or a seat in a rare one would wait for ever.
  static constexpr u32 kFairRound = 64;
  static_assert(kPhases * kPhaseWords <= kTurnWord && kPhases <= kTurnStep);

  // To that with the most seats, unless another warp has changed it since `turn`.
  __device__ __forceinline__ void change_phase(u32 turn, u32 seats) {
    const u32 phase = Warp::rank() / kPhaseWords;
    u32 count = popcount(seats);
    for (u32 distance = 1; distance < kPhaseWords; distance *= 2) {
      count += __shfl_xor_sync(Warp::kAll, count, distance);
    }
    const u32 changes = turn / kTurnStep;
    if (count > 0 && changes % kFairRound == phase) count = kMostSeats;
    const u32 next = Warp::max(count * kTurnStep + phase) % kTurnStep;
    if (Warp::rank() == 0) atomicCAS(&words_[kTurnWord], turn, (changes + 1) * kTurnStep + next);
  }

  u32 words_[Warp::kSize];  // a bit for each waiting seat, by phase; each thread reads one word
};

}  // namespace gpualign::bowtie2
