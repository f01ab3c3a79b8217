// The kernel that searches reads, and the layout of its memory.
//
// Some threads of each warp drive a read each, until it needs a fill; then the whole warp computes
// those fills, one after another. All of a read's state lies in its seat, so a launch can end
// between any two steps or fills, and the next one goes on from there.
#pragma once

#include <cuda_runtime.h>

#include "gpualign/aligners/bowtie2/packed_read.hpp"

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
  u32 reruns;
  u32 length;
  u8 order[kEntries];  // of the entries that have reads to take, oldest first
  JobEntry entries[kEntries];
};

struct KernelMemory {
  char* seats;  // zero at first
  u32 seat_bytes;
  u32 seats_per_warp;
  char* large_arenas;  // lent to reads that overflow their seat
  u32* large_arena_is_lent;
  u32 large_arena_bytes;
  u32 large_arena_count;
  char* scratch;  // each warp's, for a fill
  u32 most_strips;
  u32 candidate_room;

  static constexpr u32 kMostColumns = 1 << 14;
  static constexpr u32 kMostRows = 1 << 10;

  [[nodiscard]] GPUALIGN_HD u64 scratch_bytes() const {
    // A window letter and an edit for each column, and an edit and an edge word for each row.
    return u64{most_strips} * sizeof(uint4) + u64{candidate_room} * 32 * sizeof(u64) +
           6 * kMostColumns + 8 * kMostRows;
  }
};

struct SearchTask {
  Context context;
  KernelMemory memory;
  JobQueue* queue;
  u32 nanoseconds;
};

inline constexpr u32 kWarpsPerBlock = 4;

// The strips that KernelMemory needs for such a rectangle.
[[nodiscard]] u64 strips_for(u64 rows, u64 columns);

[[nodiscard]] const void* search_kernel();
void enqueue_search(const SearchTask& task, u32 blocks, cudaStream_t stream);

}  // namespace gpualign::bowtie2
