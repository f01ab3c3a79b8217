#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <map>
#include <set>
#include <string_view>

#include "base/standard_streams.hpp"
#include "pipeline/samples/layout.hpp"
#include "pipeline/samples/samples.hpp"
#include "pipeline/samples/sheet.hpp"
#include "records/sam_header.hpp"
#include "trimming/options.hpp"

namespace gpualign {
namespace samples {
namespace {

namespace fs = std::filesystem;

const char* suffix_of(OutputFormat format) {
  if (format == OutputFormat::kNative) return "map";
  return format == OutputFormat::kSam ? "sam" : "bam";
}

// One --sam-RG may hold several fields, with tabs between them.
bool gives_field(const OutputOptions& output, const std::string& tag) {
  return std::ranges::any_of(output.read_group, [&](const std::string& fields) {
    return ('\t' + fields).find('\t' + tag + ':') != std::string::npos;
  });
}

// Where a single run would fill in its file's name, which samples may share, the sample's stands.
// A field that would change nothing is left out, so that records of format 1 still match.
void name_read_group(Sample& sample) {
  OutputOptions& options = sample.options.output;
  std::vector<std::string>& fields = options.read_group;
  const bool has_id =
      options.standard_sam || (options.format == OutputFormat::kBam && !fields.empty());
  if (!has_id || records::read_group_id(sample.options.input, options) == sample.name) return;
  if (!gives_field(options, "ID")) fields.insert(fields.begin(), "ID:" + sample.name);
  if (options.standard_sam && !gives_field(options, "SM")) fields.push_back("SM:" + sample.name);
}

void warn_of_shared_read_group(const OutputOptions& output) {
  for (const std::string tag : {"ID", "SM"}) {
    if (output.format == OutputFormat::kNative || !gives_field(output, tag)) continue;
    if (output.bowtie2 && std::ranges::count(output.read_group, tag + ":%") > 0) continue;
    const std::string warning =
        output.bowtie2 ? "every sample's read group has the same " + tag +
                             "; in --rg-id % --rg SM:%, the % stands for the sample's name"
                       : "--sam-RG gives every sample's read group the same " + tag +
                             "; without that field, --standard-sam takes it from the sample's name";
    std::fputs(warning_line(warning).c_str(), stderr);
  }
}

void warn_of_empty_side_files(const std::vector<Sample>& samples) {
  std::set<std::string> told;
  for (const Sample& sample : samples) {
    for (const std::string& warning : side_file_warnings(sample.options)) {
      if (told.insert(warning).second)
        tell(warning_line("sample '" + sample.name + "': " + warning));
    }
  }
}

// featureCounts' -p must be given for pairs, and only for them.
void check_one_kind_of_reads(const std::vector<Sample>& samples) {
  const auto is_paired = [](const Sample& sample) { return sample.options.input.may_hold_pairs(); };
  const auto single = std::ranges::find_if_not(samples, is_paired);
  const auto paired = std::ranges::find_if(samples, is_paired);
  if (single == samples.end() || paired == samples.end()) return;
  throw InputError("--features: sample '" + single->name + "' has single reads and sample '" +
                   paired->name +
                   "' has pairs; give each kind a sheet of its own, with -p for the pairs");
}

Sample make_sample(const RunOptions& shared, const Layout& layout, SheetEntry entry) {
  Sample sample{std::move(entry.name), shared};
  RunOptions& options = sample.options;
  if (options.input.format == ReadFormat::kWindows && !entry.mates.empty()) {
    throw InputError("-F makes single reads, but sample '" + sample.name + "' is paired");
  }
  options.samples = {};
  options.stats_path.clear();
  options.input.reads = std::move(entry.reads);
  options.input.mates = std::move(entry.mates);
  StageOptions& stages = options.stages;
  stages.sample_name = sample.name;
  if (!stages.counts_path.empty()) stages.counts_path = layout.counts(sample.name);
  if (stages.writes_alignments)
    options.output.path = layout.file(sample.name, suffix_of(options.output.format));
  try {
    if (const InputOptions& input = options.input; input.trim)
      trimming::check_reads_suit(*input.trim, input.may_hold_pairs(),
                                 input.format != ReadFormat::kFasta);
  } catch (const InputError& error) {
    throw InputError("sample '" + sample.name + "': " + error.what());
  }
  const auto place = [&](const std::string& option, std::string& path) {
    if (path.empty() || path == kDiscarded) return;
    if (path.find('/') != std::string::npos) {
      throw InputError("with --samples, " + option + " takes a name without a folder: each " +
                       "sample gets its own file, SAMPLE.NAME, in --out-dir");
    }
    path = layout.file(sample.name, path);
  };
  place("--al", options.output.aligned_path);
  place("--un", options.output.unaligned_path);
  place("--max", options.output.over_limit_path);
  if (std::optional<Bowtie2Output>& bowtie2 = options.output.bowtie2) {
    for (std::size_t side = 0; side < bowtie2->side_files.size(); ++side) {
      place(Bowtie2Output::kOptions[side], bowtie2->side_files[side].path);
    }
    for (std::string& field : options.output.read_group) {
      if (field.size() == 4 && field.ends_with(":%")) field.replace(3, 1, sample.name);
    }
  } else {
    name_read_group(sample);
  }
  return sample;
}

// A single run's check sees one sample. This one looks across all of them.
void check_samples_keep_apart(const RunOptions& options, const Layout& layout,
                              const std::vector<Sample>& samples) {
  std::map<fs::path, std::string> owners;
  const auto claim = [&](const std::string& path, const std::string& role, bool writes) {
    std::error_code error;
    const fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
    if (error == std::errc::not_enough_memory) throw std::bad_alloc();
    if (error || fs::is_character_file(resolved, error)) return;
    const auto [owner, is_new] = owners.try_emplace(resolved, role);
    if (writes && !is_new)
      throw InputError(path + " would be both " + role + " and " + owner->second);
  };
  claim(options.samples.sheet_path, "the sample sheet", false);
  for (const Sample& sample : samples) {
    for (const auto* files : {&sample.options.input.reads, &sample.options.input.mates}) {
      for (const std::string& file : *files) {
        claim(file, "the reads of sample '" + sample.name + "'", false);
      }
    }
  }
  for (const std::string& path : stage_output_paths(options))
    claim(path, "a file of --counts", true);
  if (!options.stats_path.empty()) claim(options.stats_path, "the file of --stats", true);
  for (const Sample& sample : samples) {
    for (const std::string& path : layout.outputs(sample)) {
      claim(path, "an output of sample '" + sample.name + "'", true);
    }
  }
}

}  // namespace
}  // namespace samples

std::vector<Sample> plan_samples(const RunOptions& options) {
  const samples::Layout layout(options.samples.out_dir);
  std::vector<Sample> planned;
  for (samples::SheetEntry& entry : samples::read_sheet(options.samples.sheet_path)) {
    planned.push_back(samples::make_sample(options, layout, std::move(entry)));
  }
  samples::check_samples_keep_apart(options, layout, planned);
  if (options.stages.features) samples::check_one_kind_of_reads(planned);
  if (!options.quiet) samples::warn_of_empty_side_files(planned);
  if (planned.size() > 1 && !options.quiet) samples::warn_of_shared_read_group(options.output);
  return planned;
}

bool may_hold_pairs(const RunOptions& options, const std::vector<Sample>& samples) {
  return options.input.may_hold_pairs() || std::ranges::any_of(samples, [](const Sample& sample) {
           return sample.options.input.may_hold_pairs();
         });
}

}  // namespace gpualign
