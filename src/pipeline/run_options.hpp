// What a run is asked to do, whichever aligner it uses, and the options that ask for it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/command_line.hpp"
#include "cuda/runtime/devices.hpp"
#include "pipeline/stage_options.hpp"
#include "reads/input_options.hpp"
#include "records/output_options.hpp"

namespace gpualign {

struct SampleOptions {
  std::string sheet_path;  // empty: one run, from `input` to `output`
  std::string out_dir;
  bool resume = false;
  bool part = false;  // of a longer sheet, whose run writes the table of counts
};

struct RunOptions {
  std::string index_prefix;
  bool large_index = false;
  InputOptions input;
  OutputOptions output;
  StageOptions stages;
  DeviceOptions device;
  SampleOptions samples;
  unsigned threads = 1;
  std::uint32_t batch_reads = 32768;  // the most reads or pairs in a batch
  std::string stats_path;
  bool quiet = false;
  bool bam = false;  // whatever the output's name
  bool list_devices = false;
  bool check = false;
};

// Declares the options that no replaced tool has. Call it after that tool's.
void declare_run_options(CommandLine& line, RunOptions& options);

// Throws InputError for options that need or exclude each other.
void check_run_options(const RunOptions& options);

// On options that are valid, but will not do what their user probably thinks.
[[nodiscard]] std::vector<std::string> run_option_warnings(const RunOptions& options);

// On those of Bowtie 2's side files that can get none of these reads.
[[nodiscard]] std::vector<std::string> side_file_warnings(const RunOptions& options);

// --out-dir's and --reports', which the run makes itself.
[[nodiscard]] std::vector<std::string> folders_to_make(const RunOptions& options);

// Call before any work. Throws InputError if an output (side files and --stats too) would replace
// an input or another output, or the alignments a file of reads; and OutputError if one cannot be
// written, as when its folder is missing.
void check_output_paths(const RunOptions& options, const std::vector<std::string>& index_files);

}  // namespace gpualign
