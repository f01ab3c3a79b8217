// How a card's memory is shared out. Needs no CUDA header.
#pragma once

#include <cstdint>

#include "aligners/bowtie1/backend.hpp"
#include "base/error.hpp"

namespace gpualign::bowtie1 {

struct MemoryPlan {
  // Of a job's bytes, what a usual batch's packed reads and ReadResults take at most.
  static constexpr std::uint64_t kJobReadBytes = std::uint64_t{8} << 20;

  std::uint32_t kmer_length = 0;
  bool dense_samples = false;
  std::uint64_t jobs = 0;
  std::uint64_t job_bytes = 0;     // of each
  std::uint64_t search_bytes = 0;  // for arenas and parked threads

  [[nodiscard]] std::uint64_t result_words() const {
    return (job_bytes - kJobReadBytes) / sizeof(std::uint32_t);
  }
};

struct IndexSize {
  std::uint64_t bytes;
  std::uint64_t text_length;
  unsigned halves;
  bool large;
};

[[nodiscard]] std::uint64_t least_bytes(const IndexSize& index);

// `available` must be at least least_bytes(index). An optional table is planned only if there is
// room for it, and the expected reads will repay its making.
[[nodiscard]] MemoryPlan plan_memory(std::uint64_t available, const IndexSize& index,
                                     std::uint64_t expected_reads, const GpuTuning& tuning);

// A thread's own arena: enough for over 99% of the benchmark's reads.
[[nodiscard]] std::uint32_t usual_arena_bytes(const SearchPlan& plan);

// By how many a pool of larger arenas should grow, when so many threads hold or want one.
[[nodiscard]] std::uint64_t arenas_to_add(std::uint64_t count, std::uint64_t borrowers);

}  // namespace gpualign::bowtie1
