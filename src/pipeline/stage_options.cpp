#include "pipeline/stage_options.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/text.hpp"
#include "pipeline/run_options.hpp"
#include "reads/encodings.hpp"
#include "records/paths.hpp"
#include "trimming/options.hpp"

namespace gpualign {
namespace {

using Duplicates = sorting::SinkOptions::Duplicates;

// As /dev/null and /dev/fd/63 do, but not a file in /dev/shm or a pipe that the user has named.
bool lacks_own_name(const std::string& path) {
  return path.empty() || ((path.starts_with("/dev/") || path.starts_with("/proc/")) &&
                          records::is_written_directly(path));
}

std::filesystem::path name_when_unpacked(const std::filesystem::path& path) {
  for (const char* packing : kCompressedEndings) {
    if (path.extension() == packing) return path.stem();
  }
  return path.filename();
}

std::string label_of(const RunOptions& options) {
  if (!options.stages.sample_name.empty()) return options.stages.sample_name;
  const InputOptions& input = options.input;
  std::string path = options.output.path;
  if (lacks_own_name(path) && input.format != ReadFormat::kCommandLine && !input.reads.empty())
    path = input.reads.front();
  if (lacks_own_name(path) || path == "-") return "sample";
  return without_control_bytes(name_when_unpacked(path).stem());
}

bool is_named_like_annotation(const std::string& path) {
  const std::string ending = name_when_unpacked(path).extension();
  return std::ranges::any_of(std::array{".gtf", ".gff", ".gff3", ".saf", ".bed"},
                             [&](const char* own) { return strcasecmp(ending.c_str(), own) == 0; });
}

}  // namespace

void declare_stage_options(CommandLine& line, RunOptions& options) {
  StageOptions& stages = options.stages;
  line.group("The whole job in one pass");
  line.words("--trim", "trim first, with cutadapt's options; or auto",
             [&input = options.input](const std::vector<std::string>& words) {
               input.trim_auto = words == std::vector<std::string>{"auto"};
               input.trim = input.trim_auto ? nullptr
                                            : std::make_shared<trimming::TrimOptions>(
                                                  trimming::parse_trim_options(words));
             });
  line.flag("--sort", stages.sort, "sort by coordinate, and index");
  line.flag("--markdup", stages.duplicates, "sort, and mark duplicates as samtools does",
            Duplicates::kMark);
  line.flag("--rmdup", stages.duplicates, "sort, and remove duplicates", Duplicates::kRemove);
  line.words("--filter", "keep what samtools view would, after all else",
             [&stages](const std::vector<std::string>& words) {
               stages.filter_words = words;
               stages.filter =
                   std::make_shared<sorting::FilterOptions>(sorting::parse_filter_options(words));
             });
  line.output("--counts", "FILE", stages.counts_path, "write a table of counts for each reference");
  line.words("--features", "with --counts: count as featureCounts does",
             [&stages](const std::vector<std::string>& words) {
               stages.features = counting::parse_feature_options(words);
             });
  line.output("--reports", "DIR", stages.reports_dir, "write each stage's summary, for MultiQC");
  line.option(
      "--sort-memory", "SIZE", "hold this much while sorting (a third of the memory)",
      [&stages](const std::string& text) { stages.sort_memory_bytes = parse_byte_size(text); });
  line.output("--temp-dir", "DIR", stages.temporary_folder,
              "for what does not fit (the output's folder)");
}

void settle_stage_options(RunOptions& options, bool format_given) {
  InputOptions& input = options.input;
  OutputOptions& output = options.output;
  StageOptions& stages = options.stages;
  const bool many = !options.samples.sheet_path.empty();
  if (input.trims()) {
    const bool fastq = reads::is_fastq(input.format);
    refuse_if((!fastq && !reads::is_fasta(input.format)) || input.integer_qualities,
              "--trim takes FASTQ or FASTA, as cutadapt does, so it excludes -r, -c, -F, --12 and "
              "--integer-quals");
    if (input.trim && !many) trimming::check_reads_suit(*input.trim, input.may_hold_pairs(), fastq);
    input.needs_records =
        !(output.aligned_path + output.unaligned_path + output.over_limit_path).empty() ||
        (output.bowtie2 && std::ranges::any_of(output.bowtie2->side_files, [](const auto& file) {
           return !file.path.empty();
         }));
  }
  stages.sort |= stages.duplicates != Duplicates::kIgnore;
  refuse_if(stages.features && stages.counts_path.empty(), "--features needs --counts FILE");
  if (!stages.any()) return;
  for (const std::string& name :
       {stages.counts_path, stages.reports_dir, stages.temporary_folder}) {
    refuse_if(name.ends_with(".bam") || name.ends_with(".sam"),
              "--counts, --reports and --temp-dir each take a name of their own, and '" + name +
                  "' does not look like one");
  }
  refuse_if(is_named_like_annotation(stages.counts_path),
            "--counts names the table to write, and '" + stages.counts_path +
                "' looks like an annotation; give that as --features \"-a FILE\"");
  if (stages.counts_path == "-") stages.counts_path = "/dev/stdout";
  stages.writes_alignments =
      stages.counts_path.empty() || format_given || !output.path.empty() || (many && stages.sort);
  if (output.format == OutputFormat::kNative) output.format = OutputFormat::kSam;
  if (many && stages.sort && !format_given) output.format = OutputFormat::kBam;
}

std::vector<std::string> stage_warnings(const RunOptions& options) {
  const trimming::TrimOptions* const trim = options.input.trim.get();
  if (trim != nullptr &&
      (trim->mates[0].quality || trim->mates[1].quality || trim->nextseq_cutoff) &&
      (trim->quality_base == 33) != (options.input.quality_scale == QualityScale::kPhred33)) {
    return {
        "--trim and the aligner read qualities on different scales; Phred+64 needs both "
        "--quality-base 64 within --trim, and the aligner's own option"};
  }
  return {};
}

std::vector<std::string> stage_input_paths(const RunOptions& options) {
  std::vector<std::string> paths;
  if (options.input.trim) paths = options.input.trim->files;
  if (const auto& filter = options.stages.filter)
    paths.insert(paths.end(), filter->files.begin(), filter->files.end());
  if (options.stages.features) paths.push_back(options.stages.features->annotation_path);
  return paths;
}

StagePaths::StagePaths(const RunOptions& options)
    : counts(options.stages.counts_path), label(label_of(options)) {
  const StageOptions& stages = options.stages;
  const auto report = [&](bool wanted, const std::string& name) {
    return wanted && !stages.reports_dir.empty()
               ? (std::filesystem::path(stages.reports_dir) / name).native()
               : "";
  };
  if (options.samples.part) counts.clear();
  if (!counts.empty() && stages.sample_name.empty()) {
    std::string name = std::filesystem::path(counts).filename();
    if (lacks_own_name(counts)) {
      name = options.samples.sheet_path.empty() ? label + ".counts" : "counts";
    } else if (stages.features) {
      counts_summary = counts + ".summary";
    }
    counts_report = report(true, name + ".summary");
    std::error_code ignored;
    if (!counts_summary.empty() && !counts_report.empty() &&
        std::filesystem::weakly_canonical(std::filesystem::absolute(counts_summary), ignored) ==
            std::filesystem::weakly_canonical(std::filesystem::absolute(counts_report), ignored)) {
      counts_report.clear();
    }
  }
  if (!options.samples.sheet_path.empty()) return;
  const auto report_of_stage = [&](bool runs, const std::string& name) {
    if (!runs) of_absent_stages.push_back(report(true, name));
    return report(runs, name);
  };
  trimming = report_of_stage(options.input.trims(), label + ".cutadapt.json");
  alignment = report(true, label + ".align.log");
  flagstat = report(true, label + ".flagstat");
  idxstats = report(true, label + ".idxstats");
  duplicates = report_of_stage(stages.duplicates != Duplicates::kIgnore, label + ".markdup.json");
}

std::vector<std::string> stage_output_paths(const RunOptions& options) {
  const StagePaths files(options);
  std::vector<std::string> paths = {files.counts,   files.counts_summary, files.counts_report,
                                    files.trimming, files.alignment,      files.flagstat,
                                    files.idxstats, files.duplicates};
  const std::string& path = options.output.path;
  if (options.stages.sort && !path.empty() && !records::is_written_directly(path)) {
    paths.insert(paths.end(), {path + ".bai", path + ".csi"});
  }
  std::erase(paths, "");
  return paths;
}

std::vector<std::pair<std::string, std::string>> stage_settings(const RunOptions& options) {
  // Taken apart by position, so that a new field stops the build until it is listed or left out.
  const auto& [sort, duplicates, filter_words, filter, counts_path, features, reports_dir,
               sort_memory_bytes, temporary_folder, writes_alignments, sample_name] =
      options.stages;
  std::vector<std::pair<std::string, std::string>> settings;
  const auto add = [&settings](const char* name, const std::vector<std::string>& words) {
    for (const std::string& word : words) settings.emplace_back(name, word);
  };
  if (options.input.trim) add("trim", options.input.trim->words);
  if (options.input.trim_auto) add("trim", {"auto"});
  if (sort) add("sort", {std::to_string(static_cast<int>(duplicates))});
  add("filter", filter_words);
  if (features) add("features", features->words);
  if (!writes_alignments) add("alignments", {"0"});
  return settings;
}

}  // namespace gpualign
