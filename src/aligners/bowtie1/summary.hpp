// What a run counts, and Bowtie's lines about it on standard error.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "aligners/bowtie1/options.hpp"
#include "pipeline/aligner.hpp"

namespace gpualign::bowtie1 {

// A pair counts as one read.
struct ReadCounts {
  std::uint64_t reads = 0;
  std::uint64_t unaligned = 0;
  std::uint64_t over_limit = 0;  // suppressed by -m or sampled by -M
  std::uint64_t single_alignments = 0;
  std::uint64_t paired_alignments = 0;
  std::uint64_t too_short = 0;  // among the unaligned
  std::uint64_t cut_short = 0;  // reads whose search --maxbts ended

  ReadCounts& operator+=(const ReadCounts& other) {
    reads += other.reads;
    unaligned += other.unaligned;
    over_limit += other.over_limit;
    single_alignments += other.single_alignments;
    paired_alignments += other.paired_alignments;
    too_short += other.too_short;
    cut_short += other.cut_short;
    return *this;
  }
};

// Bowtie's summary, byte for byte.
[[nodiscard]] std::string summary_text(const ReadCounts& counts, const SearchOptions& search);
void read_summary_line(const std::string& line, SummaryFigures& figures);

// The warnings that the counts call for.
[[nodiscard]] std::vector<std::string> count_warnings(const ReadCounts& counts,
                                                      const SearchOptions& search);

// Bowtie's lines for -t.
[[nodiscard]] std::string times_before_summary(const RunStats& stats, const AlignOptions& options);

}  // namespace gpualign::bowtie1
