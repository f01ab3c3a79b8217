#include "pipeline/check.hpp"

#include <fmt/format.h>

#include "base/standard_streams.hpp"
#include "counting/count_table.hpp"
#include "index/file_parts.hpp"
#include "pipeline/samples/samples.hpp"

namespace gpualign {
namespace {

// They are not opened: that would use up a pipe.
void check_reads_exist(const InputOptions& input) {
  if (input.format == ReadFormat::kCommandLine) return;
  for (const std::string& path : input.entries()) {
    const std::string cause = path == "-" ? "" : why_unreachable(path);
    refuse_if(!cause.empty(), fmt::format("the reads' file {} {}", path, cause));
  }
}

}  // namespace

void check_run(const RunOptions& options, const Aligner& aligner) {
  const bool many = !options.samples.sheet_path.empty();
  const bool paired = may_hold_pairs(options, many ? plan_samples(options) : std::vector<Sample>());
  check_reads_exist(options.input);
  check_output_paths(options, {});
  if (const auto& features = options.stages.features)
    counting::CountTable({}, *features, options.threads).check_pairing(paired);

  print_output(fmt::format("counts\t{}\n", options.stages.counts_path.empty() ? "no" : "yes"));
  std::vector<std::string> index_files;
  try {
    const IndexLocation location = aligner.locate_index();
    std::ignore = open_index(location, aligner.index_needs(paired));
    index_files = location.all_paths();
  } catch (const InputError&) {
    print_output(options.large_index ? "index\tlarge wanted\n" : "index\twanted\n");
    throw;
  }
  check_output_paths(options, index_files);
  print_output("index\tready\n");
}

}  // namespace gpualign
