// Illumina-like reads and pairs drawn from a reference.
#pragma once

#include <cstdint>
#include <string>

#include "programs/gpualign-simulate/block_writer.hpp"

namespace gpualign::simulate {

struct ReadOptions {
  std::string reference_path;
  std::uint64_t count = 0;  // reads or pairs
  std::uint32_t length = 50;
  std::uint64_t seed = 1;
  double error_rate = 0.01;
  // Indels lie in the fragment, so that overlapping mates and duplicates share them.
  double indel_rate = 0;         // for each base
  double indel_extension = 0.3;  // the chance that one grows by a further base
  double foreign_share = 0.05;
  std::uint64_t from_offset = 0;  // counted in the reference's bases, gaps left out
  std::uint32_t min_fragment = 150;
  std::uint32_t max_fragment = 350;
  // If set, single reads come from fragments too, and a read runs on into it after a short one.
  std::string adapter;
  std::string mate_adapter;  // empty: the same
  double duplicate_share = 0;
  int gzip_level = kDefaultGzipLevel;
  std::string path;       // empty: standard output
  std::string mate_path;  // empty: single reads
};

// The FASTQ's bytes do not depend on `threads`, and a smaller count gives a prefix of them.
void write_reads(const ReadOptions& options, unsigned threads);

}  // namespace gpualign::simulate
