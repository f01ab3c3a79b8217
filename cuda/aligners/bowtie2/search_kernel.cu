#include "cuda/aligners/bowtie2/search_kernel.hpp"

#include <new>

#include "cuda/aligners/bowtie2/warp_fill.cuh"
#include "cuda/runtime/device.cuh"
#include "gpualign/aligners/bowtie2/read_search.hpp"

namespace gpualign::bowtie2 {
namespace {

using Status = ReadSearch::Status;

// Its own arena follows.
struct Seat {
  enum State : u32 { kEmpty, kStarting, kRunning, kNeedsFill, kNeedsArena };

  State state;
  u32 job;
  u32 read;
  u32 large_arena;  // from 1; 0 if it has none
  ReadSearch search;
};

__device__ __forceinline__ u32 warp_number() {
  return blockIdx.x * kWarpsPerBlock + threadIdx.x / Warp::kSize;
}

__device__ __forceinline__ Seat& seat_of(const KernelMemory& memory, u32 thread) {
  const u64 number = u64{warp_number()} * memory.seats_per_warp + thread;
  return *reinterpret_cast<Seat*>(memory.seats + number * memory.seat_bytes);
}

// `turn` is the thread's place in the queue's order.
__device__ __forceinline__ bool take_read(JobQueue& queue, u32& turn, Seat& seat) {
  for (; turn < queue.length; ++turn) {
    JobEntry& job = queue.entries[queue.order[turn]];
    const u32 read = atomicAdd(&job.taken, 1);
    if (read >= job.reads) continue;
    seat.state = Seat::kStarting;
    seat.job = queue.order[turn];
    seat.read = read;
    return true;
  }
  return false;
}

__device__ __forceinline__ void borrow_arena(const SearchTask& task, Seat& seat) {
  constexpr u32 kTries = 16;
  const KernelMemory& memory = task.memory;
  const u32 first = static_cast<u32>(clock()) + seat.read * kTries;
  for (u32 i = 0; i < kTries; ++i) {
    const u32 number = (first + i) % memory.large_arena_count;
    if (atomicExch(&memory.large_arena_is_lent[number], 1) != 0) continue;
    __threadfence();
    atomicAdd(&task.queue->reruns, 1);
    seat.large_arena = number + 1;
    seat.state = Seat::kStarting;
    return;
  }
}

__device__ __forceinline__ void start(const SearchTask& task, Seat& seat) {
  const KernelMemory& memory = task.memory;
  const JobEntry& job = task.queue->entries[seat.job];
  const Arena arena =
      seat.large_arena == 0
          ? Arena(reinterpret_cast<char*>(&seat + 1), memory.seat_bytes - sizeof(Seat))
          : Arena(memory.large_arenas + u64{seat.large_arena - 1} * memory.large_arena_bytes,
                  memory.large_arena_bytes);
  new (&seat.search)
      ReadSearch(task.context.settings,
                 *reinterpret_cast<const PackedRead*>(job.words + job.starts[seat.read]), arena);
  seat.state = Seat::kRunning;
}

__device__ __forceinline__ void leave(const SearchTask& task, Seat& seat, ResultPlace place) {
  JobEntry& job = task.queue->entries[seat.job];
  job.places[seat.read] = place;
  atomicAdd(&job.finished, 1);
  if (seat.large_arena != 0) {
    __threadfence();
    atomicExch(&task.memory.large_arena_is_lent[seat.large_arena - 1], 0);
  }
  seat.large_arena = 0;
  seat.state = Seat::kEmpty;
}

__device__ __forceinline__ ResultPlace deliver(JobEntry& job, const ReadSearch& search) {
  const auto words = static_cast<u32>(search.result_words());
  const u64 first = atomicAdd(&job.pool_used, u64{words});
  if (first + words > job.pool_words) return {ResultPlace::kNoRoom, words};
  search.write_result(job.pool + first);
  return {static_cast<u32>(first), words};
}

// One step of a seat that waits for no fill.
__device__ __forceinline__ void advance(const SearchTask& task, Seat& seat) {
  if (seat.state == Seat::kNeedsArena) borrow_arena(task, seat);
  if (seat.state == Seat::kStarting) start(task, seat);
  if (seat.state != Seat::kRunning) return;
  const Status status = seat.search.step(task.context);
  if (status == Status::kRunning) return;
  if (status == Status::kNeedsFill) {
    seat.state = Seat::kNeedsFill;
  } else if (status == Status::kOverflowed && seat.large_arena == 0) {
    seat.state = Seat::kNeedsArena;
  } else {
    leave(task, seat,
          status == Status::kDone ? deliver(task.queue->entries[seat.job], seat.search)
                                  : ResultPlace{ResultPlace::kLeftToCpu, 0});
  }
}

// By the whole warp. False if the fill is too large for it.
__device__ __forceinline__ bool compute_fill(const SearchTask& task, ReadSearch& search) {
  const KernelMemory& memory = task.memory;
  const Scoring& scoring = task.context.settings.scoring;
  Fill& fill = search.pending_fill();
  if (fill.read.length > KernelMemory::kMostRows || fill.columns >= KernelMemory::kMostColumns ||
      WarpMatrix::strips_for(fill.read.length, fill.columns) > memory.most_strips) {
    return false;
  }
  auto* strips = reinterpret_cast<uint4*>(memory.scratch + warp_number() * memory.scratch_bytes());
  auto* candidates = reinterpret_cast<u64*>(strips + memory.most_strips);
  auto* edge = reinterpret_cast<u32*>(candidates + memory.candidate_room * Warp::kSize);
  auto* edits = reinterpret_cast<Edit*>(edge + KernelMemory::kMostRows);
  auto* window =
      reinterpret_cast<u8*>(edits + KernelMemory::kMostRows + KernelMemory::kMostColumns);
  auto* pass_steps = reinterpret_cast<u32*>(window + KernelMemory::kMostColumns);
  const WarpMatrix matrix{strips, pass_steps, fill.read.length, fill.columns,
                          2 * fill.no_path(scoring)};
  read_window(task.context, fill, Warp(), window);
  const i32 highest = fill_by_warp(scoring, fill.read, window, matrix, edge);
  return Backtrace(scoring, fill, Warp(), matrix,
                   {window, edits, candidates, memory.candidate_room})
      .list_attempts(highest, search.arena());
}

__global__ void __launch_bounds__(kWarpsPerBlock* Warp::kSize, 6)
    search_reads(const __grid_constant__ SearchTask task) {
  // Threads that need a fill wait for at most so many steps of the others.
  constexpr u32 kStepsBetweenFills = 32;
  const u32 thread = Warp::rank();
  u64 deadline = 0;
  if (thread == 0) {
    const u64 now = cuda::now_ns();
    const u64 first = atomicCAS(&task.queue->start_ns, 0, now);
    deadline = (first == 0 ? now : first) + task.nanoseconds;
  }
  deadline = __shfl_sync(Warp::kAll, deadline, 0);
  const auto is_late = [deadline] { return __any_sync(Warp::kAll, cuda::now_ns() >= deadline); };

  Seat* seat = thread < task.memory.seats_per_warp ? &seat_of(task.memory, thread) : nullptr;
  u32 turn = 0;
  do {
    for (u32 steps = 0; steps < kStepsBetweenFills; ++steps) {
      const bool can_step = seat != nullptr && seat->state != Seat::kNeedsFill &&
                            (seat->state != Seat::kEmpty || take_read(*task.queue, turn, *seat));
      if (can_step) advance(task, *seat);
      if (!__any_sync(Warp::kAll, can_step) || is_late()) break;
    }
    Warp::sync();
    u32 waiting = __ballot_sync(Warp::kAll, seat != nullptr && seat->state == Seat::kNeedsFill);
    while (waiting != 0) {
      const u32 owner = lowest_bit(waiting);
      const bool is_computed = compute_fill(task, seat_of(task.memory, owner).search);
      Warp::sync();
      if (thread == owner) {
        seat->state = Seat::kRunning;
        if (!is_computed) leave(task, *seat, {ResultPlace::kLeftToCpu, 0});
      }
      waiting = is_late() ? 0 : waiting & (waiting - 1);
    }
  } while (__any_sync(Warp::kAll, seat != nullptr &&
                                      (seat->state != Seat::kEmpty || turn < task.queue->length)) &&
           !is_late());
}

}  // namespace

u64 strips_for(u64 rows, u64 columns) {
  return WarpMatrix::strips_for(rows, columns);
}

const void* search_kernel() {
  return reinterpret_cast<const void*>(search_reads);
}

void enqueue_search(const SearchTask& task, u32 blocks, cudaStream_t stream) {
  search_reads<<<blocks, kWarpsPerBlock * Warp::kSize, 0, stream>>>(task);
}

}  // namespace gpualign::bowtie2
