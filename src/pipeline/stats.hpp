// What a run counted and measured, for the summary and --stats.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpualign {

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

// Busy seconds, summed over the threads of a stage. Stages overlap.
struct StageSeconds {
  double read = 0;
  double parse = 0;
  double submit = 0;   // packing, then the upload to a GPU or the CPU back end's search
  double collect = 0;  // fetching results from the back end
  double format = 0;
  double write = 0;

  StageSeconds& operator+=(const StageSeconds& other) {
    read += other.read;
    parse += other.parse;
    submit += other.submit;
    collect += other.collect;
    format += other.format;
    write += other.write;
    return *this;
  }
};

// One sample's run.
struct RunResult {
  ReadCounts counts;
  StageSeconds stages;
  std::uint64_t output_bytes = 0;
  std::vector<std::string> warnings;  // each a sentence, without a prefix or a line end
  std::vector<std::string> alerts;    // warnings that input may be missing: --quiet keeps these
  std::uint64_t reads_finished_on_cpu = 0;  // because the GPU had too little memory for them

  void add_figures(const RunResult& other) {
    counts += other.counts;
    stages += other.stages;
    output_bytes += other.output_bytes;
    reads_finished_on_cpu += other.reads_finished_on_cpu;
  }
};

struct LaunchStats {
  std::uint64_t launches = 0;
  double kernel_seconds = 0;
  double longest_launch_ms = 0;
  std::string longest_launch_kernel;
};

struct DeviceStats {
  std::string name;      // "cpu", or the card's name
  LaunchStats launches;  // every kernel, index preparation included
  double search_kernel_seconds = 0;
  std::uint64_t search_steps = 0;  // each one or two random reads of the index
  std::uint64_t peak_memory_bytes = 0;
  std::uint64_t reads_rerun = 0;  // searched again with more memory
};

struct RunStats {
  RunResult result;  // summed over the samples
  std::vector<DeviceStats> devices;
  unsigned threads = 0;
  double index_seconds = 0;  // from the start until the back end was ready
  double total_seconds = 0;
};

}  // namespace gpualign
