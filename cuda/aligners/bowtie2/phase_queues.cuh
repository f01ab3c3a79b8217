// Hands waiting seats to warps. A block keeps to one phase while that has work for it. Blocks that
// lack work leave one by one, so that each phase ends up with about the share that it needs.
#pragma once

#include "cuda/aligners/bowtie2/search_kernel.hpp"
#include "cuda/aligners/bowtie2/warp.cuh"

namespace gpualign::bowtie2 {

// What a warp wrote before it posted a seat is seen by the seat's taker.
class PhaseQueues {
 public:
  static constexpr u32 kNoSeat = ~u32{0};

  // `block_phase` is in shared memory.
  __device__ PhaseQueues(SeatQueue* queues, u32& block_phase)
      : queues_(queues), block_phase_(block_phase) {}

  // By one thread.
  __device__ __forceinline__ void post(u32 seat, Phase phase) const {
    SeatQueue& queue = queues_[static_cast<u32>(phase)];
    __threadfence();
    u32* entry = &queue.ring[atomicAdd(&queue.tail, 1) % kMostSeats];
    atomicAdd(&queue.untaken, 1);
    while (atomicCAS(entry, 0, seat + 1) != 0) continue;  // for the taker of the lap before
  }

  // By the whole warp. kNoSeat if none waits in any phase.
  __device__ __forceinline__ u32 take() const {
    u32 seat = kNoSeat;
    as_leader(Warp(), [&] { seat = take_alone(); });
    return Warp::from(0, seat);
  }

 private:
  static constexpr u32 kPatience = 8;  // the mean number of tries before a block leaves its phase
  static constexpr u32 kPauseNs = 500;
  static constexpr i32 kPhaseCodes = 16;
  // On one move in so many a given phase is preferred to the fullest, so that rare ones are served.
  static constexpr u32 kOdds = 64;
  static_assert(kPhases <= kPhaseCodes);

  __device__ __forceinline__ u32 take_alone() const {
    for (;;) {
      const u32 phase = atomicOr(&block_phase_, 0);
      SeatQueue& queue = queues_[phase];
      if (atomicSub(&queue.untaken, 1) > 0) {
        u32* entry = &queue.ring[atomicAdd(&queue.head, 1) % kMostSeats];
        u32 seat = 0;
        while (seat == 0) seat = atomicExch(entry, 0);
        __threadfence();
        return seat - 1;
      }
      atomicAdd(&queue.untaken, 1);
      const u32 random = static_cast<u32>(clock()) * 0x9e3779b1 >> 16;
      const u32 next = fullest(random / kPatience % kOdds);
      if (next == kPhases) return kNoSeat;
      if (random % kPatience == 0) {
        atomicCAS(&block_phase_, phase, next);
      } else {
        __nanosleep(kPauseNs);
      }
    }
  }

  // Or `favourite`, if a seat waits there. kPhases if all are empty.
  __device__ __forceinline__ u32 fullest(u32 favourite) const {
    i32 best = 0;
    GPUALIGN_UNROLLED
    for (u32 phase = 0; phase < kPhases; ++phase) {
      i32 seats = *static_cast<volatile i32*>(&queues_[phase].untaken);
      if (seats > 0 && phase == favourite) seats = kMostSeats;
      best = greater(best, seats * kPhaseCodes + static_cast<i32>(phase));
    }
    return best < kPhaseCodes ? kPhases : best % kPhaseCodes;
  }

  SeatQueue* queues_;
  u32& block_phase_;
};

}  // namespace gpualign::bowtie2
