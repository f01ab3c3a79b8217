// --samples: many samples aligned with one index load. docs/clusters.md is the user's view.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "pipeline/aligner.hpp"
#include "pipeline/progress_bar.hpp"
#include "pipeline/run_options.hpp"

namespace gpualign {

struct Sample {
  std::string name;
  RunOptions options;  // a single run's: input, output path and side files
};

// Reads and checks the whole sheet, and writes nothing. Throws InputError.
[[nodiscard]] std::vector<Sample> plan_samples(const RunOptions& options);

// Whether the run's reads, or those of one of its samples, may be pairs.
[[nodiscard]] bool may_hold_pairs(const RunOptions& options, const std::vector<Sample>& samples);

// Makes --out-dir and --reports. Comes before any check of the files that may lie in them. Throws
// OutputError.
void create_folders(const RunOptions& options);

// How --resume knows a file again. Stamp it before opening it: if it is then replaced, the record
// errs towards aligning again.
struct FileStamp {
  std::string path;           // absolute, with links resolved
  std::string size_and_time;  // empty unless it is a regular file
  std::string change_time;    // unlike the time of modification, no copy can preserve it
  std::uint64_t bytes = 0;

  bool operator==(const FileStamp&) const = default;
};

[[nodiscard]] std::vector<FileStamp> stamp_files(const std::vector<std::string>& paths);

struct SampleWork {
  std::vector<FileStamp> index;
  std::vector<FileStamp> stage_inputs;
  Settings settings;
  // Aligns one sample with `options.threads` workers and commits its output, or throws.
  // It is called from several threads at once.
  std::function<RunResult(const RunOptions& options, const OnProgress&)> align;
  std::function<void(const std::string&, SummaryFigures&)> read_summary_line;
};

struct SamplesOutcome {
  RunResult total;  // of the samples aligned now; their warnings are in their logs
  ExitStatus status = ExitStatus::kSuccess;  // the highest among the failed samples
};

// Aligns every sample that --resume does not skip, several at once, and writes its log and record.
// A failed sample is reported on stderr and the rest go on, except after a GPU fault.
[[nodiscard]] SamplesOutcome run_samples(const RunOptions& options,
                                         const std::vector<Sample>& samples,
                                         const SampleWork& work);

}  // namespace gpualign
