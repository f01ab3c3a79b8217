// The kernel that searches reads, and the layout of its memory.
//
// A seat holds the search of one read or pair. If there are more seats than warps, a warp takes one
// only for as long as that stays in one phase. A launch may end after any step, and the next goes
// on from there.
#pragma once

#include "cuda/runtime/device.hpp"
#include "gpualign/aligners/bowtie2/packed_read.hpp"
#include "gpualign/aligners/bowtie2/phase.hpp"

namespace gpualign::bowtie2 {

// Where a read's Result lies in its job's pool.
struct ResultPlace {
  static constexpr u32 kNoRoom = ~u32{0};
  static constexpr u32 kLeftToCpu = kNoRoom - 1;

  u32 first_word;
  u32 words;
};

struct JobEntry {
  const u32* starts;  // as in PackedReads
  const u32* words;
  ResultPlace* places;
  u32* pool;
  u32 pool_words;
  u32 reads;
  u32 taken;  // may run past `reads`
  u32 finished;
  unsigned long long pool_used;  // may run past `pool_words`
};

// Copied to the card before each launch, and back after it.
struct JobQueue {
  static constexpr u32 kEntries = 64;

  unsigned long long start_ns;
  u32 length;
  u8 order[kEntries];  // of the entries that have reads to take, oldest first
  JobEntry entries[kEntries];
};

inline constexpr u32 kMostSeats = 1 << 15;

// The seats that wait in one phase. Each counter has a cache line, since all warps use them.
struct SeatQueue {
  alignas(128) u32 head;
  alignas(128) u32 tail;
  alignas(128) i32 untaken;           // too low for a moment while a warp finds none
  alignas(128) u32 ring[kMostSeats];  // a seat's number plus 1, or 0
};

// Each seat has an arena, and each warp has scratch for a fill.
struct KernelMemory {
  SeatQueue* queues;  // by phase; zero at first, as are the next two
  u32* is_in_play;    // for each seat: it is in a queue or with a warp
  char* seats;
  char* arenas;
  char* scratch;
  u32 seat_count;
  u32 arena_bytes;
  u32 most_lines;  // of a StripMatrix
  u32 candidate_room;
};

struct SearchTask {
  Context context;
  KernelMemory memory;
  JobQueue* queue;
  u32 nanoseconds;       // after which no step starts
  u64 most_nanoseconds;  // after which a fill that is still tracing leaves its read to the CPU
};

// The lines that KernelMemory needs for such a rectangle.
[[nodiscard]] u32 lines_for(u32 rows, u32 columns);
[[nodiscard]] u64 seat_bytes();
[[nodiscard]] u64 scratch_bytes(const KernelMemory& memory);

// Gives the most warps that a block may have on this card.
[[nodiscard]] u32 load_search_kernel(cuda::Device& device);
void enqueue_search(const SearchTask& task, u32 blocks, u32 block_warps, cudaStream_t stream);

}  // namespace gpualign::bowtie2
