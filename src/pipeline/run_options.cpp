#include "pipeline/run_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>

#include "base/text.hpp"
#include "io/file_roles.hpp"
#include "pipeline/samples/layout.hpp"
#include "records/paths.hpp"

namespace gpualign {
namespace {

// What is wrong with the first --sam-RG field that is not TAG:VALUE; empty if none is.
std::string read_group_fault(const OutputOptions& output) {
  for (std::string_view fields : output.read_group) {
    do {
      const std::string_view field = take_until(fields, '\t');
      if (field.size() > 3 && std::isalpha(static_cast<unsigned char>(field[0])) != 0 &&
          std::isalnum(static_cast<unsigned char>(field[1])) != 0 && field[2] == ':')
        continue;
      return fmt::format(
          "{} '{}' is not TAG:VALUE, as in SM:liver, so samtools would refuse the header",
          output.bowtie2 ? "--rg" : "--sam-RG", excerpt(field));
    } while (!fields.empty());
  }
  return "";
}

// Only under --check, which makes no folder.
bool lies_in_unmade_folder(const std::string& path, const RunOptions& options) {
  namespace fs = std::filesystem;
  std::error_code absent;
  const fs::path parent = fs::absolute(path, absent).lexically_normal().parent_path();
  if (!options.check || path.empty() || fs::exists(parent, absent)) return false;
  return std::ranges::any_of(folders_to_make(options), [&](const std::string& folder) {
    const fs::path made = fs::absolute(folder).lexically_normal();
    return std::mismatch(parent.begin(), parent.end(), made.begin(), made.end()).first ==
           parent.end();
  });
}

}  // namespace

void declare_run_options(CommandLine& line, RunOptions& options) {
  line.own_options_follow();
  line.group("SAM and BAM");
  if (options.output.bowtie2) {
    line.refused("--standard-sam", "Bowtie 2's SAM needs no mending; --rg-id adds a read group");
  } else {
    line.flag("--standard-sam", options.output.standard_sam,
              "add the secondary flag, NH, HI and RG; keep -m reads");
  }
  line.flag("--bam", options.bam, "write BAM, whatever the output's name");
  line.number("--compression-level", options.output.compression_level,
              "0-9, on the CPU (default: on the GPU, or 6)", 0, 9);

  line.group("Many samples");
  line.text("--samples", "SHEET", options.samples.sheet_path,
            "align each row of a TSV or CSV: sample, reads, reads2");
  line.released_output("--out-dir", "DIR", options.samples.out_dir,
                       "the folder for their outputs and logs");
  line.flag("--resume", options.samples.resume, "skip the samples that are finished");

  line.group("Devices and threads");
  declare_device_options(line, options.device);
  line.flag("--list-devices", options.list_devices, "list the GPUs and stop");
  line.number("--batch-reads", options.batch_reads,
              "reads or pairs in a batch (" + std::to_string(options.batch_reads) + ")", 1,
              1 << 22);
  line.released_output("--stats", "FILE", options.stats_path,
                       "write counts, times and memory use as JSON");
  line.own_options_follow();
  declare_stage_options(line, options);
  line.group("Many samples");
  line.flag("--part-of-sheet", options.samples.part,
            "keep the samples' counts, but write no table");
  line.flag("--check", options.check, "check the options, files and index, and stop");
}

void check_run_options(const RunOptions& options) {
  if (options.samples.sheet_path.empty()) {
    refuse_if(!options.samples.out_dir.empty(), "--out-dir needs --samples");
    refuse_if(options.samples.resume, "--resume needs --samples");
    refuse_if(options.samples.part, "--part-of-sheet needs --samples");
  } else {
    refuse_if(options.samples.out_dir.empty(), "--samples needs --out-dir");
    refuse_if(options.input.format == ReadFormat::kCommandLine, "--samples excludes -c");
  }
  const OutputOptions& output = options.output;
  const bool bam = output.format == OutputFormat::kBam;
  if (bam || output.standard_sam || options.stages.any()) {
    refuse_if(output.reference_ids,
              std::string(bam                   ? "BAM"
                          : output.standard_sam ? "--standard-sam"
                                                : "sorting, filtering or counting") +
                  " excludes --refidx");
    const std::string fault = read_group_fault(output);
    refuse_if(!fault.empty(), fault);
  }
  refuse_if(bam && !(output.sam_header && output.sam_sequence_lines),
            std::string("BAM needs its header, so it excludes ") +
                (output.bowtie2 ? "--no-hd and --no-sq" : "--sam-nohead and --sam-nosq"));
}

std::vector<std::string> run_option_warnings(const RunOptions& options) {
  const InputOptions& input = options.input;
  const OutputOptions& output = options.output;
  std::vector<std::string> warnings = stage_warnings(options);
  if (output.path.ends_with(".cram")) {
    warnings.push_back(output.path + " will not be CRAM; write BAM, and convert it with samtools");
  }
  for (const std::string& path :
       {output.path, output.aligned_path, output.unaligned_path, output.over_limit_path}) {
    for (const char* ending : {".bz2", ".xz", ".zst", ".zip", ".lz4", ".GZ", ".BAM"}) {
      if (!path.ends_with(ending) || (options.bam && path == output.path)) continue;
      warnings.push_back(path +
                         " will be plain text; only .gz and .bam, in lower case, choose a format");
    }
  }
  for (const auto& [option, name] : {std::pair("--al", output.aligned_path),
                                     {"--un", output.unaligned_path},
                                     {"--max", output.over_limit_path},
                                     {"--out-dir", options.samples.out_dir},
                                     {"--stats", options.stats_path}}) {
    if (looks_like_option(name))
      warnings.push_back(
          fmt::format("{} takes '{}' for its name, and not for an option", option, name));
  }
  if (options.samples.sheet_path.empty())
    std::ranges::move(side_file_warnings(options), std::back_inserter(warnings));
  const std::set<std::string> listed(input.reads.begin(), input.reads.end());
  const auto has_mates_listed = [&](const std::string& file) {
    return listed.contains(name_of_mates_file(file).value_or(""));
  };
  if (!input.may_hold_pairs() && std::ranges::any_of(listed, has_mates_listed)) {
    warnings.emplace_back(
        "files named like mates are taken for single reads; give pairs with -1 and -2");
  }
  if (output.format != OutputFormat::kNative && !output.read_group.empty()) {
    const std::string fields = fmt::format("\t{}", fmt::join(output.read_group, "\t"));
    if (const std::string fault = read_group_fault(output); !fault.empty()) {
      warnings.push_back(fault);
    } else if (fields.find("\\t") != std::string::npos) {
      warnings.emplace_back("\\t does not part fields in --sam-RG; give the option once for each");
    } else if (output.format == OutputFormat::kSam && !output.standard_sam &&
               fields.find("\tID:") == std::string::npos) {
      warnings.emplace_back("samtools refuses a read group without an ID; add --sam-RG ID:NAME");
    }
  }
  if (!input.mates.empty() && input.mates == input.reads &&
      input.format != ReadFormat::kCommandLine) {
    warnings.emplace_back(
        "-1 and -2 name the same file; if it holds both mates, use --interleaved");
  }
  return warnings;
}

std::vector<std::string> side_file_warnings(const RunOptions& options) {
  using enum Bowtie2Output::Side;
  const InputOptions& input = options.input;
  if (!options.output.bowtie2 || !input.bowtie2 || is_tabbed(input.format)) return {};
  const bool paired = input.may_hold_pairs();
  for (const Bowtie2Input::Source& source : input.bowtie2->later_sources) {
    if (paired != (!source.mates.empty() || is_interleaved(source.format))) return {};
  }
  const auto& files = options.output.bowtie2->side_files;
  std::vector<std::string> warnings;
  for (const auto& [side, instead] : {std::pair(kAligned, kConcordant),
                                      {kUnaligned, kNotConcordant},
                                      {kConcordant, kAligned},
                                      {kNotConcordant, kUnaligned},
                                      {kUnalignedMates, kUnaligned}}) {
    const bool has_other = !files[instead].path.empty() ||
                           (side == kUnaligned && !files[kUnalignedMates].path.empty());
    const auto& [path, gzip] = files[side];
    if (path.empty() || path == samples::kDiscarded || paired == (side >= kConcordant) || has_other)
      continue;
    warnings.push_back(fmt::format("{0}{2} gets no {3}, so its output stays empty; use {1}{2}",
                                   Bowtie2Output::kOptions[side], Bowtie2Output::kOptions[instead],
                                   gzip ? "-gz" : "", paired ? "pairs" : "single reads"));
  }
  return warnings;
}

std::vector<std::string> folders_to_make(const RunOptions& options) {
  std::vector<std::string> folders;
  if (!options.samples.sheet_path.empty())
    folders.push_back(samples::Layout(options.samples.out_dir).records());
  if (!options.stages.reports_dir.empty()) folders.push_back(options.stages.reports_dir);
  return folders;
}

void check_output_paths(const RunOptions& options, const std::vector<std::string>& index_files) {
  FileRoles roles;
  const auto add_output = [&](const char* role, const std::string& file) {
    if (!lies_in_unmade_folder(file, options)) roles.add_output(role, file);
  };
  const auto holds_reads = [&](const std::string& file, std::size_t own_columns) {
    return !lies_in_unmade_folder(file, options) && records::holds_reads(file, own_columns);
  };
  for (const std::string& path : index_files) roles.add_input("the index file", path);
  for (const std::string& path : stage_input_paths(options)) roles.add_input("the input", path);
  roles.add_input("the sample sheet", options.samples.sheet_path);
  if (options.input.format != ReadFormat::kCommandLine) {
    for (const std::string& path : options.input.entries()) roles.add_input("the reads", path);
  }

  const std::string& path = options.output.path;
  if (options.samples.sheet_path.empty()) {  // else each sample has outputs of its own
    if (options.stages.writes_alignments) add_output("the output", path);
    for (const std::string& side : records::side_file_paths(options.input, options.output))
      add_output("the side file", side);
  }
  for (const std::string& made : stage_output_paths(options)) add_output("the output", made);
  if (!options.stats_path.empty()) add_output("--stats", options.stats_path);

  for (const char* ending : {".ebwt", ".ebwtl", ".bt2", ".bt2l"}) {
    refuse_if(path.ends_with(ending) && std::filesystem::exists(path),
              "the output " + path + " is part of an index, and will not be replaced");
  }
  const bool native = options.output.format == OutputFormat::kNative;
  if (holds_reads(path, native ? options.output.native_columns : 0)) {
    throw InputError("the output " + path +
                     " holds FASTA or FASTQ or other reads, and will not be replaced; " +
                     "the reads come before the output, and several are joined by commas");
  }
  for (const auto& [option, file] :
       {std::pair("--stats", options.stats_path), {"--counts", options.stages.counts_path}}) {
    refuse_if(holds_reads(file, 0),
              fmt::format("{} {} holds FASTA or FASTQ or other reads, and will not be replaced",
                          option, file));
  }
}

}  // namespace gpualign
