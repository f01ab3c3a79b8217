// A launch is a time slice: each thread works until the deadline and parks, mid-read if need be,
// and the next launch resumes it.
#pragma once

#include "cuda/runtime/device.cuh"
#include "cuda/runtime/parking.hpp"

namespace gpualign::cuda {

__device__ inline u32 thread_number() {
  return blockIdx.x * kBlockThreads + threadIdx.x;
}

// A plain copy of a worker would be made a byte at a time.
template <typename Worker>
struct ParkedWorker {
  static constexpr u32 kWords = sizeof(Worker) / sizeof(u32);
  static_assert(sizeof(Worker) % sizeof(u32) == 0);

  static __device__ __forceinline__ u32& word(const SliceSetup& setup, u32 index) {
    return setup.parked[u64{index} * gridDim.x * kBlockThreads + thread_number()];
  }

  static __device__ __forceinline__ void store(const SliceSetup& setup, const Worker& worker) {
    u32 words[kWords];
    memcpy(words, &worker, sizeof words);
#pragma unroll
    for (u32 i = 0; i < kWords; ++i) word(setup, i) = words[i];
  }

  static __device__ __forceinline__ void load(const SliceSetup& setup, Worker& worker) {
    u32 words[kWords];
#pragma unroll
    for (u32 i = 0; i < kWords; ++i) words[i] = word(setup, i);
    memcpy(&worker, words, sizeof words);
  }
};

// A Worker has these members, of which `decide` and `step` do a bounded amount of work:
//   moving()       its next action is a step through the index
//   step(task)
//   decide(task)   anything else; false once it holds no work and the queue is empty
//   holds_work()
//   park(task)     tells the host what it is still working on
//   resume()
//
// Steps are alike in every thread, and decisions are not. So a warp steps until enough of its
// threads have stopped, and these then decide together.
template <typename Worker, typename Task>
__device__ __forceinline__ void run_slice(const SliceSetup& setup, SliceState& state,
                                          const Task& task) {
  constexpr u32 kWholeWarp = ~u32{0};
  constexpr u32 kMostStepsBetweenClockChecks = 32;

  // One deadline for all blocks, in case a shared card cannot hold them at once.
  __shared__ Deadline deadline;
  if (threadIdx.x == 0) {
    const u64 now = now_ns();
    const u64 first = atomicCAS(&state.start_ns, 0, now);
    deadline = Deadline::after(first == 0 ? now : first, setup.nanoseconds);
  }
  __syncthreads();

  Worker worker;
  if (setup.is_parked[thread_number()] != 0) {
    ParkedWorker<Worker>::load(setup, worker);
    worker.resume();
  }
  bool busy = true;
  u32 steps = 0;
  for (;;) {
    if (busy && !worker.moving()) busy = worker.decide(task);
    const u32 busy_count = __popc(__ballot_sync(kWholeWarp, busy));
    if (busy_count == 0) break;
    const u32 too_few = busy_count * (kWarpThreads - setup.decide_threshold) / kWarpThreads;
    u32 moving = __popc(__ballot_sync(kWholeWarp, worker.moving()));
    for (u32 round = 0; moving > 0 && round < kMostStepsBetweenClockChecks; ++round) {
      if (worker.moving()) worker.step(task);
      steps += moving;
      moving = __popc(__ballot_sync(kWholeWarp, worker.moving()));
      if (moving <= too_few) break;
    }
    if (__any_sync(kWholeWarp, deadline.passed(now_ns()))) break;
  }

  setup.is_parked[thread_number()] = worker.holds_work() ? 1 : 0;
  if (worker.holds_work()) {
    state.any_parked = 1;
    worker.park(task);
    ParkedWorker<Worker>::store(setup, worker);
  }
  if (threadIdx.x % kWarpThreads == 0 && steps > 0) atomicAdd(&state.steps, u64{steps});
}

// Launches a kernel made of run_slice until it has done all `task.count` tickets. Gives its steps.
template <typename Task>
u64 run_to_the_end(Device& device, const char* name, void (*kernel)(Task), const Parking& parking,
                   const Task& task) {
  SliceState state;
  do {
    state.start_ns = 0;
    state.any_parked = 0;
    state.next_ticket = lesser(state.next_ticket, task.count);
    device.launch(
        name,
        [&](cudaStream_t stream) { kernel<<<parking.blocks(), kBlockThreads, 0, stream>>>(task); },
        {&state, task.state, sizeof state});
  } while (state.next_ticket < task.count || state.any_parked != 0);
  return state.steps;
}

}  // namespace gpualign::cuda
