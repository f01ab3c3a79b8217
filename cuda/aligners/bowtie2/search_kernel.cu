#include "cuda/aligners/bowtie2/search_kernel.hpp"

#include <new>

#include "cuda/aligners/bowtie2/warp.cuh"
#include "cuda/runtime/device.cuh"
#include "gpualign/aligners/bowtie2/read_search.hpp"
#include "gpualign/aligners/bowtie2/team_fill.hpp"

namespace gpualign::bowtie2 {
namespace {

using Status = ReadSearch::Status;
using Matrix = StripMatrix<Warp::kSize>;

constexpr u32 kMostColumns = 1 << 14;
constexpr u32 kMostRows = 1 << 10;

struct Seat {
  enum State : u32 { kEmpty, kRunning, kNeedsFill };

  State state;
  u32 job;
  u32 read;
  ReadSearch search;
};

// A warp's shared memory.
struct Desk {
  u64 seat_words[sizeof(Seat) / sizeof(u64)];
  RowStage<Warp::kSize> rows;
  Band pass_rows[kMostColumns / Matrix::kPassColumns];
  cuda::Deadline slice_end;
  cuda::Deadline traces_end;
  u32 turn;  // its place in the queue's order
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
  return blockIdx.x * kWarpsPerBlock + threadIdx.x / Warp::kSize;
}

__device__ __forceinline__ bool has_passed(const cuda::Deadline& deadline) {
  return Warp::ballot(deadline.passed(cuda::now_ns())) != 0;
}

__device__ __forceinline__ void copy_seat(u64* to, const u64* from) {
  Warp::sync();
  for (u32 i = Warp::rank(); i < sizeof(Seat) / sizeof(u64); i += Warp::kSize) to[i] = from[i];
  Warp::sync();
}

// By the leader. The seat stays empty if no read is left.
__device__ __forceinline__ void take_read(const SearchTask& task, u32& turn, Seat& seat) {
  JobQueue& queue = *task.queue;
  for (; turn < queue.length; ++turn) {
    JobEntry& job = queue.entries[queue.order[turn]];
    const u32 read = atomicAdd(&job.taken, 1);
    if (read >= job.reads) continue;
    seat.state = Seat::kRunning;
    seat.job = queue.order[turn];
    seat.read = read;
    const KernelMemory& memory = task.memory;
    new (&seat.search) ReadSearch(
        task.context.settings, *reinterpret_cast<const PackedRead*>(job.words + job.starts[read]),
        Arena(memory.arenas + warp_number() * memory.arena_bytes, memory.arena_bytes));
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
  seat.state = Seat::kEmpty;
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

__global__ void __launch_bounds__(kWarpsPerBlock* Warp::kSize, 6)
    search_reads(const __grid_constant__ SearchTask task) {
  __shared__ Desk desks[kWarpsPerBlock];
  Desk& desk = desks[threadIdx.x / Warp::kSize];
  Seat& seat = *reinterpret_cast<Seat*>(desk.seat_words);
  auto* parked = reinterpret_cast<u64*>(task.memory.seats + warp_number() * sizeof(Seat));
  copy_seat(desk.seat_words, parked);

  as_leader(Warp(), [&] {
    const u64 now = cuda::now_ns();
    const u64 first = atomicCAS(&task.queue->start_ns, 0, now);
    desk.slice_end = cuda::Deadline::after(first == 0 ? now : first, task.nanoseconds);
    desk.traces_end = cuda::Deadline::after(first == 0 ? now : first, task.most_nanoseconds);
    desk.turn = 0;
  });

  do {
    if (seat.state == Seat::kEmpty) {
      as_leader(Warp(), [&] { take_read(task, desk.turn, seat); });
      if (seat.state == Seat::kEmpty) break;
    }
    const bool has_room = seat.state != Seat::kNeedsFill || compute_fill(task, desk, seat.search);
    const Status status = has_room ? seat.search.step(task.context, Warp()) : Status::kOverflowed;
    as_leader(Warp(), [&] {
      seat.state = status == Status::kNeedsFill ? Seat::kNeedsFill : Seat::kRunning;
      if (status >= Status::kDone) leave(task, seat, status == Status::kDone);
    });
  } while (!has_passed(desk.slice_end));
  copy_seat(parked, desk.seat_words);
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

const void* search_kernel() {
  return reinterpret_cast<const void*>(search_reads);
}

void enqueue_search(const SearchTask& task, u32 blocks, cudaStream_t stream) {
  search_reads<<<blocks, kWarpsPerBlock * Warp::kSize, 0, stream>>>(task);
}

}  // namespace gpualign::bowtie2
