// What a run counted and measured, for the summary and --stats.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/system.hpp"
#include "cuda/runtime/devices.hpp"

namespace gpualign {

// Busy seconds, summed over the threads of a stage. Stages overlap.
struct StageSeconds {
  double read = 0;
  double parse = 0;
  double submit = 0;   // packing, then the upload to a GPU or the CPU back end's search
  double collect = 0;  // fetching results from the back end
  double format = 0;
  double write = 0;
  // Of a sorted run, wall-clock time after the last read is aligned.
  double sort = 0;
  double mark = 0;
  double write_sorted = 0;

  StageSeconds& operator+=(const StageSeconds& other) {
    read += other.read;
    parse += other.parse;
    submit += other.submit;
    collect += other.collect;
    format += other.format;
    write += other.write;
    sort += other.sort;
    mark += other.mark;
    write_sorted += other.write_sorted;
    return *this;
  }
};

// Adds the time that `action` takes to `seconds`.
template <typename Action>
auto timed(double& seconds, const Action& action) {
  struct Meter {
    double& total;
    Stopwatch watch;
    ~Meter() { total += watch.seconds(); }
  } const meter{seconds, {}};
  return action();
}

// One sample's run.
struct RunResult {
  std::uint64_t reads = 0;  // or pairs
  StageSeconds stages;
  std::uint64_t output_bytes = 0;
  std::uint64_t spilled_runs = 0;
  std::vector<std::string> notes;     // sentences on what the stages did
  std::vector<std::string> warnings;  // each a sentence, without a prefix or a line end
  std::vector<std::string> alerts;    // warnings that input may be missing: --quiet keeps these
  std::string summary;                // the aligner's lines

  void add_figures(const RunResult& other) {
    reads += other.reads;
    stages += other.stages;
    output_bytes += other.output_bytes;
    spilled_runs += other.spilled_runs;
  }
  [[nodiscard]] std::string message_lines(bool quiet) const;
};

struct RunStats {
  RunResult result;  // with --samples, only their summed figures
  std::vector<std::pair<std::string, std::uint64_t>> counts;  // the aligner's
  std::uint64_t reads_finished_on_cpu = 0;  // because the GPU had too little memory for them
  std::vector<DeviceStats> devices;
  unsigned threads = 0;
  double kernel_ms = 0;
  double index_seconds = 0;  // from the start until the aligner was ready
  double total_seconds = 0;
  ExitStatus status = ExitStatus::kSuccess;  // the highest among failed samples
};

// For -t, in the words of both Bowties.
[[nodiscard]] std::string time_line(const std::string& label, double seconds);
[[nodiscard]] std::string times_after_summary(const RunStats& stats);

// Users' scripts rely on the field names, which docs/options.md lists: add, but never rename.
[[nodiscard]] std::string stats_json(const RunStats& stats);

}  // namespace gpualign
