// --samples: many samples aligned with one index load. docs/clusters.md is the user's view.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gpualign/error.hpp"
#include "gpualign/options.hpp"
#include "gpualign/report.hpp"
#include "gpualign/stats.hpp"

namespace gpualign {

struct Sample {
  std::string name;
  AlignOptions options;  // a single run's: input, output path and side files
};

// Reads and checks the whole sheet, and writes nothing. Throws InputError.
[[nodiscard]] std::vector<Sample> plan_samples(const AlignOptions& options);

// Comes before run_samples, and before any check of --stats, which may lie in the folder. Throws
// OutputError.
void create_out_dir(const AlignOptions& options);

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

// Aligns one sample with `options.threads` workers and commits its output, or throws.
// It is called from several threads at once.
using AlignSample = std::function<RunResult(const AlignOptions& options, const OnProgress&)>;

struct SamplesOutcome {
  RunResult total;  // of the samples aligned now; their warnings are in their logs
  ExitStatus status = ExitStatus::kSuccess;  // the highest among the failed samples
};

// Aligns every sample that --resume does not skip, several at once, and writes its log and record.
// A failed sample is reported on stderr and the rest go on, except after a GPU fault.
[[nodiscard]] SamplesOutcome run_samples(const AlignOptions& options,
                                         const std::vector<Sample>& samples,
                                         const std::vector<FileStamp>& index,
                                         const AlignSample& align);

}  // namespace gpualign
