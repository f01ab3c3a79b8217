#pragma once

#include <future>

#include "pipeline/aligner.hpp"
#include "pipeline/progress_bar.hpp"
#include "pipeline/run_options.hpp"
#include "pipeline/stages.hpp"

namespace gpualign {

// What every sample of a run shares.
struct RunContext {
  Aligner& aligner;
  RunStages& stages;
  std::span<const Reference> references;
  std::shared_future<void> index_loaded;
  unsigned threads;  // of the whole run: a sample's part of them is its part of the limits
  std::uint32_t batch_reads;
  std::size_t read_ahead_batches;
};

// Reads, aligns and writes one sample, and commits its outputs. Thread-safe.
[[nodiscard]] RunResult align_sample(const RunContext& run, const RunOptions& options,
                                     const OnProgress& on_progress = {});

}  // namespace gpualign
