// What one pass does besides aligning, and the files that this reads and writes.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/command_line.hpp"
#include "counting/feature_options.hpp"
#include "sorting/sink_options.hpp"

namespace gpualign {

struct RunOptions;

struct StageOptions {
  bool sort = false;
  sorting::SinkOptions::Duplicates duplicates = sorting::SinkOptions::Duplicates::kIgnore;
  std::vector<std::string> filter_words;
  std::shared_ptr<const sorting::FilterOptions> filter;
  std::string counts_path;
  std::optional<counting::FeatureOptions> features;
  std::string reports_dir;
  std::optional<std::uint64_t> sort_memory_bytes;
  std::string temporary_folder;
  bool writes_alignments = true;
  // Set for a sample of a sheet, whose `counts_path` keeps its column for the run's table.
  std::string sample_name;

  // Whether the records go through stages, and not straight to their file.
  [[nodiscard]] bool any() const {
    return sort || filter || !counts_path.empty() || !reports_dir.empty();
  }
};

void declare_stage_options(CommandLine& line, RunOptions& options);

// Fills in what the stages imply, and throws InputError for a conflict. Call it once the aligner
// has set the input and the output's format; `format_given` says that an option asked for that.
void settle_stage_options(RunOptions& options, bool format_given);

[[nodiscard]] std::vector<std::string> stage_warnings(const RunOptions& options);

// Adapters, regions, annotation and so on.
[[nodiscard]] std::vector<std::string> stage_input_paths(const RunOptions& options);

// Each is empty if the file is not written.
struct StagePaths {
  std::string counts, counts_summary, counts_report;
  std::string trimming, alignment, flagstat, idxstats, duplicates;
  std::vector<std::string> of_absent_stages;  // reports that only another run would write

  explicit StagePaths(const RunOptions& options);
  std::string label;  // the sample's, in reports and tables
};

// All that the stages may write for one sample or, given a sheet's options, for the whole run.
[[nodiscard]] std::vector<std::string> stage_output_paths(const RunOptions& options);

// The options that decide a sample's files, where they differ from their defaults.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> stage_settings(
    const RunOptions& options);

}  // namespace gpualign
