#include "cuda/aligners/bowtie2/search_kernel.hpp"

#include <new>

#include "cuda/aligners/bowtie2/phase_queues.cuh"
#include "cuda/runtime/device.cuh"
#include "gpualign/aligners/bowtie2/read_search.hpp"
#include "gpualign/aligners/bowtie2/team_fill.hpp"

namespace gpualign::bowtie2 {
namespace {

using Status = ReadSearch::Status;
using Matrix = StripMatrix<Warp::kSize>;

constexpr u32 kMostWarps = 24;  // which leaves a thread 80 registers
constexpr u32 kMostColumns = 1 << 14;
constexpr u32 kMostRows = 1 << 10;

// Moves between steps, so it holds no pointer into itself. All zero if it has never had a read.
struct alignas(uint4) Seat {
  bool has_read;
  Phase phase;  // never kAny
  u32 job;
  u32 read;
  ReadSearch search;
};

// A warp's shared memory.
struct Desk {
  uint4 seat_words[sizeof(Seat) / sizeof(uint4)];
  RowStage<Warp::kSize> rows;
  Band pass_rows[kMostColumns / Matrix::kPassColumns];
  cuda::Deadline slice_end;
  cuda::Deadline traces_end;
  u32 turn;  // its place in the queue's order

  __device__ __forceinline__ Seat& seat() { return *reinterpret_cast<Seat*>(seat_words); }
};

// A warp's scratch. The candidates, the strips and their bits follow.
struct alignas(128) Scratch {
  u64 window[kMostColumns / 8 + 1];
  u32 edges[kMostRows];
  CandidateGroup groups[kMostRows];
  Edit edits[kMostRows + kMostColumns];

  static GPUALIGN_HD u64 bytes(const KernelMemory& memory) {
    return sizeof(Scratch) + u64{memory.candidate_room} * Warp::kSize * sizeof(u64) +
           u64{memory.most_lines} * (Warp::kSize * sizeof(Strip) + sizeof(u32));
  }
};

__device__ __forceinline__ u64 warp_number() {
  return (blockIdx.x * blockDim.x + threadIdx.x) / Warp::kSize;
}

__device__ __forceinline__ bool has_passed(const cuda::Deadline& deadline) {
  return Warp::ballot(deadline.passed(cuda::now_ns())) != 0;
}

__device__ __forceinline__ void copy_seat(Seat& to, const Seat& from) {
  constexpr u32 kWords = sizeof(Seat) / sizeof(uint4);
  Warp::sync();
  GPUALIGN_UNROLLED
  for (u32 first = 0; first < kWords; first += Warp::kSize) {
    const u32 i = first + Warp::rank();
    if (i < kWords) reinterpret_cast<uint4*>(&to)[i] = reinterpret_cast<const uint4*>(&from)[i];
  }
  Warp::sync();
}

// By the leader. The seat stays empty if no read is left.
__device__ __forceinline__ void take_read(const SearchTask& task, u32& turn, Seat& seat,
                                          u64 number) {
  JobQueue& queue = *task.queue;
  for (; turn < queue.length; ++turn) {
    JobEntry& job = queue.entries[queue.order[turn]];
    const u32 read = atomicAdd(&job.taken, 1);
    if (read >= job.reads) continue;
    seat.has_read = true;
    seat.job = queue.order[turn];
    seat.read = read;
    const KernelMemory& memory = task.memory;
    new (&seat.search) ReadSearch(
        task.context.settings, *reinterpret_cast<const PackedRead*>(job.words + job.starts[read]),
        Arena(memory.arenas + number * memory.arena_bytes, memory.arena_bytes));
    return;
  }
}

__device__ __forceinline__ ResultPlace deliver(JobEntry& job, const ReadSearch& search) {
  const auto words = static_cast<u32>(search.result_words());
  const u64 first = atomicAdd(&job.pool_used, u64{words});
  if (first + words > job.pool_words) return {ResultPlace::kNoRoom, words};
  search.write_result(job.pool + first);
  return {static_cast<u32>(first), words};
}

// By the leader.
__device__ __forceinline__ void leave(const SearchTask& task, Seat& seat, bool is_done) {
  JobEntry& job = task.queue->entries[seat.job];
  job.places[seat.read] =
      is_done ? deliver(job, seat.search) : ResultPlace{ResultPlace::kLeftToCpu, 0};
  atomicAdd(&job.finished, 1);
  seat.has_read = false;
  seat.phase = Phase::kEnds;
}

// False if the fill is too large for a warp, or its traces outlast the launch.
__device__ __forceinline__ bool compute_fill(const SearchTask& task, Desk& desk,
                                             ReadSearch& search) {
  const KernelMemory& memory = task.memory;
  const Scoring& scoring = task.context.settings.scoring;
  Fill& fill = search.pending_fill();
  const u32 rows = fill.read.length;
  if (rows > kMostRows || fill.columns > kMostColumns ||
      Matrix::lines_for(rows, fill.columns) > memory.most_lines) {
    return false;
  }
  auto& scratch =
      *reinterpret_cast<Scratch*>(memory.scratch + warp_number() * Scratch::bytes(memory));
  auto* candidates = reinterpret_cast<u64*>(&scratch + 1);
  auto* strips = reinterpret_cast<Strip*>(candidates + memory.candidate_room * Warp::kSize);
  const Matrix matrix{
      strips,         reinterpret_cast<u32*>(strips + memory.most_lines * Warp::kSize),
      desk.pass_rows, Matrix::pass_lines_for(rows),
      fill.columns,   2 * fill.no_path(scoring)};
  read_window(task.context, fill, Warp(), scratch.window);
  const i32 highest =
      TeamFill(scoring, fill, Warp(), matrix, scratch.edges, desk.rows).compute(scratch.window);
  const TraceMemory trace{
      scratch.window, scratch.edits, {candidates, memory.candidate_room, scratch.groups}};
  return Backtrace(scoring, fill, Warp(), matrix, trace, highest)
      .list_attempts(search.arena(), [&] { return has_passed(desk.traces_end); });
}

// Takes a step of the desk's seat. False if it is empty and no read is left.
__device__ __forceinline__ bool advance(const SearchTask& task, Desk& desk, u64 seat_number) {
  Seat& seat = desk.seat();
  if (!seat.has_read) {
    as_leader(Warp(), [&] { take_read(task, desk.turn, seat, seat_number); });
    if (!seat.has_read) return false;
  }
  const Phase phase = seat.phase;
  const bool has_room = phase != Phase::kFill || compute_fill(task, desk, seat.search);
  const Status status =
      has_room ? seat.search.step(task.context, Warp(), phase) : Status::kOverflowed;
  as_leader(Warp(), [&] {
    if (status >= Status::kDone) return leave(task, seat, status == Status::kDone);
    const Phase next = status == Status::kNeedsFill ? Phase::kFill : seat.search.phase();
    seat.phase = next == Phase::kAny ? Phase::kRows : next;
  });
  return true;
}

__global__ void __launch_bounds__(kMostWarps* Warp::kSize, 1)
    search_reads(const __grid_constant__ SearchTask task) {
  extern __shared__ Desk desks[];
  __shared__ u32 block_phase;
  Desk& desk = desks[threadIdx.x / Warp::kSize];
  const KernelMemory& memory = task.memory;
  Seat* seats = reinterpret_cast<Seat*>(memory.seats);
  const PhaseQueues queues(memory.queues, block_phase);

  if (threadIdx.x == 0) block_phase = blockIdx.x % kPhases;
  for (u32 seat = threadIdx.x * gridDim.x + blockIdx.x; seat < memory.seat_count;
       seat += gridDim.x * blockDim.x) {
    if (atomicExch(memory.is_in_play + seat, 1) == 0) queues.post(seat, Phase::kEnds);
  }
  as_leader(Warp(), [&] {
    const u64 now = cuda::now_ns();
    const u64 first = atomicCAS(&task.queue->start_ns, 0, now);
    desk.slice_end = cuda::Deadline::after(first == 0 ? now : first, task.nanoseconds);
    desk.traces_end = cuda::Deadline::after(first == 0 ? now : first, task.most_nanoseconds);
    desk.turn = 0;
  });
  __syncthreads();

  const bool keeps_seat = memory.seat_count == gridDim.x * blockDim.x / Warp::kSize;
  // Only a step is followed by a look at the clock, so that even the shortest launch takes one.
  for (bool is_late = false; !is_late;) {
    const u32 number = queues.take();
    if (number == PhaseQueues::kNoSeat) break;
    copy_seat(desk.seat(), seats[number]);
    const Phase phase = desk.seat().phase;
    bool has_work = true;
    do {
      has_work = advance(task, desk, number);
      is_late = has_work && has_passed(desk.slice_end);
    } while (has_work && !is_late && (keeps_seat || desk.seat().phase == phase));
    copy_seat(seats[number], desk.seat());
    as_leader(Warp(), [&] {
      if (has_work) return queues.post(number, desk.seat().phase);
      __threadfence();
      atomicExch(memory.is_in_play + number, 0);
    });
  }
}

}  // namespace

u32 lines_for(u32 rows, u32 columns) {
  // A multiple of the warp's size keeps the next warp's scratch aligned.
  return (Matrix::lines_for(rows, lesser(columns, kMostColumns)) + Warp::kSize - 1) / Warp::kSize *
         Warp::kSize;
}

u64 seat_bytes() {
  return sizeof(Seat);
}

u64 scratch_bytes(const KernelMemory& memory) {
  return Scratch::bytes(memory);
}

u32 load_search_kernel(cuda::Device& device) {
  // Less one, for the block's other shared memory.
  const u32 warps =
      lesser<u64>(kMostWarps, device.properties().sharedMemPerBlockOptin / sizeof(Desk) - 1);
  device.activate();
  cuda::check(cudaFuncSetAttribute(search_reads, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   static_cast<int>(warps * sizeof(Desk))),
              "loading a kernel");
  return warps;
}

void enqueue_search(const SearchTask& task, u32 blocks, u32 block_warps, cudaStream_t stream) {
  search_reads<<<blocks, block_warps * Warp::kSize, block_warps * sizeof(Desk), stream>>>(task);
}

}  // namespace gpualign::bowtie2
