#include "cuda/aligners/bowtie1/memory_plan.hpp"

#include <algorithm>

#include "cuda/index/derived_tables.hpp"

namespace gpualign::bowtie1 {
namespace {

constexpr u64 kMiB = u64{1} << 20;
constexpr u64 kLeastJobs = 12;  // two for each of the samples that run at once
constexpr u64 kShortRunReads = 1'000'000;
constexpr u64 kShortRunJobs = 32;
constexpr u64 kLeastJobBytes = MemoryPlan::kJobReadBytes + 4 * kMiB;
constexpr u64 kMostJobBytes = MemoryPlan::kJobReadBytes + 16 * kMiB;
constexpr u64 kLeastSearchBytes = 128 * kMiB;
// The row locator, the job table, and jobs that outgrow their usual size.
constexpr u64 kSundryBytes = 64 * kMiB;
// The card makes this many entries of a k-mer table while the host handles one read.
constexpr u64 kKmersPerRead = 1024;

// Making them takes a step for each base of each half, and holds up the start of the output.
bool dense_samples_repay(const IndexSize& index, u64 expected_reads) {
  constexpr u64 kStepsSavedPerRead = 25;
  return expected_reads >= 2 * index.halves * index.text_length / kStepsSavedPerRead;
}

}  // namespace

u64 least_bytes(const IndexSize& index) {
  return index.bytes + kLeastJobs * kLeastJobBytes + kLeastSearchBytes + kSundryBytes;
}

MemoryPlan plan_memory(u64 available, const IndexSize& index, u64 expected_reads,
                       const GpuTuning& tuning) {
  const u64 spare = available - least_bytes(index);
  MemoryPlan plan;

  IndexView shape;
  shape.large = index.large;
  const auto kmer_bytes = [&](u32 length) { return index.halves * shape.kmer_table_bytes(length); };
  const u64 most_kmers = std::min(4 * index.text_length, kKmersPerRead * expected_reads);
  while (plan.kmer_length < tuning.longest_kmer && u64{4} << 2 * plan.kmer_length <= most_kmers &&
         kmer_bytes(plan.kmer_length + 1) <= spare / 4) {
    ++plan.kmer_length;
  }

  const u64 dense_bytes = index.halves * cuda::dense_sample_bytes(index.text_length, index.large);
  plan.dense_samples = dense_bytes <= spare / 5 &&
                       tuning.dense_samples.value_or(dense_samples_repay(index, expected_reads));

  const u64 for_jobs = kLeastJobs * kLeastJobBytes + spare / 3;
  plan.jobs = std::min<u64>(for_jobs / kLeastJobBytes, tuning.most_jobs);
  if (expected_reads < kShortRunReads) plan.jobs = std::min(plan.jobs, kShortRunJobs);
  plan.job_bytes = std::min(for_jobs / plan.jobs / kMiB * kMiB, kMostJobBytes);
  plan.search_bytes = available - index.bytes - kSundryBytes - kmer_bytes(plan.kmer_length) -
                      (plan.dense_samples ? dense_bytes : 0) - plan.jobs * plan.job_bytes;
  return plan;
}

u32 usual_arena_bytes(const SearchPlan& plan) {
  u32 kib = 32;
  if (plan.engine == Engine::kDepthFirst) kib = plan.keep == 1 ? 4 : 8;
  if (plan.engine != Engine::kDepthFirst && plan.mismatches == 3) kib = 256;
  // An odd number of cache lines, so that neighbours' first lines fall into different sets.
  return (kib << 10) + 128;
}

// A borrower tries one place in the pool at a time, so some arenas must stay free. The gap between
// the two ratios keeps the number of allocations small.
u64 arenas_to_add(u64 count, u64 borrowers) {
  return 4 * count >= 5 * borrowers ? 0 : (3 * borrowers + 1) / 2 - count;
}

}  // namespace gpualign::bowtie1
