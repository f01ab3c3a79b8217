// What the host and the search kernel share.
#pragma once

#include "cuda/runtime/parking.hpp"
#include "gpualign/aligners/bowtie1/plan.hpp"
#include "gpualign/aligners/bowtie1/result_format.hpp"

namespace gpualign::bowtie1 {

// Tier 0 is each thread's own arena. The larger ones are few, and borrowed. A read that outgrows
// the last is left to the CPU, where one thread is far faster.
inline constexpr u32 kTiers = 6;

struct Tier {
  char** pool;  // an entry is null while its arena is lent
  u32 count;
  u32 bytes;
  u32 refused;  // there is no memory for even one
};

// A job keeps its place in the table until it is finished.
struct JobEntry {
  const u32* packed;
  ReadResult* results;
  u32* words;  // that the results point into
  unsigned long long words_asked;
  u32 word_capacity;
  u32 words_stored;  // set if more were asked than there are
  u32 has_parked;
};

// Reads that no thread has taken yet. They have the tickets below `end_ticket`, after those of
// the entry before.
struct QueueEntry {
  u32 end_ticket;
  u32 ticket_to_read;  // added to a ticket, modulo 2^32
  u32 job;
};

// The host resets it before each launch and reads it afterwards.
struct SearchState {
  cuda::SliceState slice;
  u32 reruns = 0;
  u32 borrowers[kTiers]{};  // parked threads that hold an arena or wait for one
  u32 next_pool_place[kTiers]{};
};

struct SearchTask {
  Context context;
  cuda::SliceSetup slice;
  SearchState* state;
  JobEntry* jobs;
  const QueueEntry* queue;
  u32 tickets;
  char* own_arenas;
  Tier tiers[kTiers];
};

struct SearchKernel {
  const char* name;
  const void* function;  // takes a SearchTask
  std::size_t worker_bytes;
  u32 decide_threshold;
};

[[nodiscard]] SearchKernel search_kernel_for(const Context& context);

}  // namespace gpualign::bowtie1
