// Runs the pipeline over a given back end of Bowtie 1. Link gpualign_bowtie1.
#pragma once

#include "aligners/bowtie1/aligner.hpp"
#include "pipeline/pipeline.hpp"

namespace gpualign::testing {

inline RunStats align_with(const bowtie1::AlignOptions& options, const IndexImage& index,
                           std::shared_ptr<bowtie1::Backend> backend, std::uint32_t batch_reads,
                           std::size_t read_ahead_batches) {
  bowtie1::ReadAligner aligner(options);
  aligner.use(index, std::move(backend));
  std::promise<void> loaded;
  loaded.set_value();
  const std::shared_future<void> ready = loaded.get_future();
  RunStages stages(options, index.files().references);
  stages.use_cards({});
  stages.start(ready, usable_memory_bytes());
  RunStats stats;
  stats.result = align_sample({aligner, stages, index.files().references, ready, options.threads,
                               batch_reads, read_ahead_batches},
                              options);
  aligner.add_stats(stats);
  return stats;
}

}  // namespace gpualign::testing
