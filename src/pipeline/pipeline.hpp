#pragma once

#include <future>
#include <memory>

#include "gpualign/backend.hpp"
#include "gpualign/options.hpp"
#include "gpualign/report.hpp"
#include "gpualign/stats.hpp"

namespace gpualign {

// What every sample of a run shares.
struct Aligner {
  const IndexFiles& index;
  search::FragmentView fragments;
  std::shared_future<std::unique_ptr<Backend>> backend;  // may still be loading the index
  // The CPU, for reads that `backend` marks kNoArena. Started by the first that needs it.
  std::shared_future<std::unique_ptr<Backend>> last_resort;
  unsigned threads;  // of the whole run: a sample's part of them is its part of the limits
  std::uint32_t batch_reads;
  std::size_t read_ahead_batches;
};

// Reads, aligns and writes one sample, and commits its outputs. Thread-safe.
[[nodiscard]] RunResult align_sample(const Aligner& aligner, const AlignOptions& options,
                                     const OnProgress& on_progress = {});

}  // namespace gpualign
