// A gzip file, inflated on as many threads as its layout allows.
#pragma once

#include <memory>

#include "io/inflate/parallel_inflater.hpp"
#include "io/input_file.hpp"
#include "io/stream.hpp"

namespace gpualign::stream {

struct GzipTuning {
  inflate::ParallelTuning parallel;
  // Below either, a file that is not BGZF is inflated serially. On FASTQ the parallel method costs
  // 1.4 to 1.9 times the CPU time, which fewer cores, also busy with the reads, do not win back.
  unsigned least_threads = 4;
  std::uint64_t least_file_bytes = 4 << 20;
};

[[nodiscard]] std::unique_ptr<Stream> open_gzip(InputFile& file, const GzipTuning& tuning);

}  // namespace gpualign::stream
