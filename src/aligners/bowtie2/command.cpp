#include "aligners/bowtie2/command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "aligners/bowtie2/arguments.hpp"
#include "base/error.hpp"
#include "base/standard_streams.hpp"
#include "base/system.hpp"

namespace gpualign::bowtie2 {
namespace {

using Source = Bowtie2Input::Source;

constexpr const char* kIntroduction =
    R"(Aligns reads on a GPU, with Bowtie 2's indexes, options and output.

  gpualign2 -x genome -U reads.fq.gz -S out.sam
  gpualign2 -x genome -1 r1.fq.gz -2 r2.fq.gz --very-sensitive -X 2000 -S out.bam
  gpualign2 -x genome -1 r1.fq.gz -2 r2.fq.gz --trim auto --markdup -S out.bam
  gpualign2 -x genome --local --samples sheet.csv --out-dir aligned --bam

Usage: gpualign2 [options] -x INDEX {-U FILES | -1 FILES -2 FILES} [-S OUTPUT]
  or:  gpualign2 [options] -x INDEX {--interleaved | --tab5 | --tab6 | -b} FILES [-S OUTPUT]
  or:  gpualign2 [options] -x INDEX --samples SHEET --out-dir DIR

OUTPUT defaults to standard output. A name ending in .bam gives BAM, and one
ending in .gz compressed text. Options may stand anywhere.)";

ReadFormat settle_format(const AlignArguments& arguments) {
  std::set<std::string> named(arguments.formats.begin(), arguments.formats.end());
  if (named.contains("-F")) named.erase("-f");
  if (!arguments.tab5.empty()) named.insert("--tab5");
  if (!arguments.tab6.empty()) named.insert("--tab6");
  if (!arguments.bam.empty()) named.insert("-b");
  refuse_if(named.size() > 1,
            fmt::format("give one format for the reads, not {}", fmt::join(named, " and ")));
  if (named.contains("-F")) return ReadFormat::kWindows;
  if (named.contains("--tab5")) return ReadFormat::kTabbed;
  return named.contains("--tab6") ? ReadFormat::kTabbedWithTwoNames
                                  : arguments.options.input.format;
}

// In the order in which Bowtie 2 reads them.
std::vector<Source> list_sources(const AlignArguments& arguments, ReadFormat format) {
  refuse_if(arguments.first_mates.size() != arguments.second_mates.size(),
            fmt::format("-1 and -2 need equally many entries, not {} and {}",
                        arguments.first_mates.size(), arguments.second_mates.size()));
  refuse_if(!arguments.first_mates.empty() && (format == ReadFormat::kWindows || is_tabbed(format)),
            "-1 and -2 exclude -F, --tab5 and --tab6");
  refuse_if(!arguments.interleaved.empty() && format != ReadFormat::kFastq &&
                format != ReadFormat::kFasta,
            "--interleaved takes FASTQ, or FASTA with -f");
  std::vector<Source> sources = {
      {arguments.bam_pairs ? ReadFormat::kInterleaved : format, arguments.bam, {}},
      {format, arguments.tab5, {}},
      {format, arguments.tab6, {}},
      {format == ReadFormat::kFasta ? ReadFormat::kInterleavedFasta : ReadFormat::kInterleaved,
       arguments.interleaved,
       {}},
      {format, arguments.first_mates, arguments.second_mates},
      {format, arguments.single_reads, {}}};
  std::erase_if(sources, [](const Source& source) { return source.reads.empty(); });
  refuse_if(!arguments.bam.empty() && sources.size() > 1, "-b excludes other reads");
  return sources;
}

// Plain words name the reads and then the output, each only if no option has.
void settle_input(std::span<const std::string>& words, const AlignArguments& arguments,
                  AlignOptions& options) {
  InputOptions& input = options.input;
  input.format = settle_format(arguments);
  std::vector<Source> sources = list_sources(arguments, input.format);
  if (!options.samples.sheet_path.empty()) {
    refuse_if(!sources.empty() || !words.empty() || !options.output.path.empty(),
              "with --samples, the sheet names the reads and --out-dir the outputs");
    sources.push_back({input.format, {}, {}});
  } else if (sources.empty()) {
    refuse_if(words.empty(), "no reads: name them with -U, or -1 and -2");
    sources.push_back({input.format, split_file_list(words.front()), {}});
    words = words.subspan(1);
  }
  Bowtie2Input& own = input.bowtie2.emplace(arguments.input);
  own.bam = !arguments.bam.empty();
  refuse_if(!own.bam && (own.bam_tags || arguments.bam_pairs),
            "--preserve-tags and --align-paired-reads need -b");
  refuse_if(options.records.appends_comment && (own.bam || (input.format != ReadFormat::kFastq &&
                                                            input.format != ReadFormat::kFasta)),
            "--sam-append-comment needs FASTQ or FASTA reads");
  options.search.drops_failed_qseq = arguments.qc_filter && input.format == ReadFormat::kQseq;
  if (own.bam || input.format == ReadFormat::kCommandLine) {
    input.quality_scale = QualityScale::kPhred33;
    input.integer_qualities = false;
  }
  own.later_sources.assign(sources.begin() + 1, sources.end());
  refuse_if(input.trims() && (own.bam || sources.size() > 1),
            "--trim takes one of -U, -1 with -2 and --interleaved");
  input.format = sources.front().format;
  input.reads = sources.front().reads;
  input.mates = sources.front().mates;
}

void settle_output(std::span<const std::string> words, const AlignArguments& arguments,
                   AlignCommand& command) {
  AlignOptions& options = command.options;
  OutputOptions& output = options.output;
  if (!words.empty() && output.path.empty()) {
    output.path = words.front();
    words = words.subspan(1);
    command.warnings += fmt::format(
        "Warning: Output file '{}' was specified without -S.  This will not work in future "
        "Bowtie 2 versions.  Please use -S instead.\n",
        output.path);
  }
  if (!words.empty()) {
    throw InputError(fmt::format("unexpected argument '{}'; join several read files with commas",
                                 words.front()));
  }
  if (output.path == "-") output.path.clear();
  output.bowtie2 = arguments.output;
  output.format =
      options.bam || output.path.ends_with(".bam") ? OutputFormat::kBam : OutputFormat::kSam;
  if (!options.records.read_group.empty()) {
    output.read_group.insert(output.read_group.begin(), "ID:" + options.records.read_group);
  } else if (!output.read_group.empty()) {
    output.read_group.clear();
    command.warnings +=
        "Warning: --rg was specified without --rg-id also being specified.  @RG line is not "
        "printed unless --rg-id is specified.\n";
  }
  settle_stage_options(options, options.bam);
  refuse_if((output.format == OutputFormat::kBam || options.stages.any()) &&
                (options.records.appends_comment || arguments.input.bam_tags),
            "--sam-append-comment and --preserve-tags need plain SAM output; sort or convert it "
            "with samtools");
  refuse_if(!options.records.tlen_counts_clips && !options.search.settings.scoring.local,
            "--soft-clipped-unmapped-tlen needs --local");
}

std::string warn_of_shared_files(const AlignArguments& arguments) {
  std::string lines;
  if (arguments.options.input.format == ReadFormat::kCommandLine) return lines;
  for (const std::string& path : arguments.first_mates) {
    for (auto uses = std::ranges::count(arguments.second_mates, path); uses > 0; --uses) {
      lines += fmt::format("Warning: Same mate file \"{}\" appears as argument to both -1 and -2\n",
                           path);
    }
  }
  return lines;
}

std::vector<std::string> option_warnings(const AlignOptions& options, const Bowtie2Output& output) {
  std::vector<std::string> warnings = run_option_warnings(options);
  for (std::size_t side = 0; side < output.side_files.size(); ++side) {
    const auto& [path, gzip] = output.side_files[side];
    const auto ends_path = [&file = path](const char* ending) { return file.ends_with(ending); };
    if (gzip || std::ranges::none_of(std::array{".gz", ".bz2", ".xz", ".zst", ".lz4"}, ends_path))
      continue;
    warnings.push_back(fmt::format("{} will be plain text; {}-gz compresses it", path,
                                   Bowtie2Output::kOptions[side]));
  }
  const auto& features = options.stages.features;
  if (options.search.settings.printed > 1 && features && !features->primary_only) {
    warnings.emplace_back(
        "each of a read's alignments will be counted; --primary in --features counts the best");
  }
  return warnings;
}

}  // namespace

std::optional<AlignCommand> parse_align_command(int argc, const char* const* argv) {
  const ProgramNames names{"gpualign2", "bowtie2", "bowtie2-align", true};
  AlignArguments arguments;
  arguments.options.threads = usable_cores();
  arguments.options.input.bowtie2.emplace();
  arguments.options.output.bowtie2.emplace();
  arguments.options.large_index = stands_in_for_large(names, argv[0]);
  CommandLine line(names, kIntroduction);
  arguments.output.stands_in = stands_in(names, argv[0]);
  if (arguments.output.stands_in) line.accept_loose_words();
  declare_input_options(line, arguments);
  const SearchArguments search(line);
  declare_output_options(line, arguments);
  const auto plain_words = line.parse(argc, argv);
  if (!plain_words) return std::nullopt;
  AlignCommand command{arguments.options, "", arguments.log_path};
  AlignOptions& options = command.options;
  if (options.list_devices) return command;

  refuse_if(options.index_prefix.empty(), "no index: name it with -x; --help shows examples");
  options.search = search.options();
  for (const std::string& warning : options.search.warnings)
    command.warnings += "Warning: " + warning + "\n";
  // So that a job gives the same files, @PG and all, whether or not it was resumed.
  options.output.command_line = line.as_typed("--resume");
  // Programs that call Bowtie 2 read its summary by line number.
  options.quiet = options.silent || (arguments.output.stands_in && isatty(STDERR_FILENO) == 0);
  std::span<const std::string> words = *plain_words;
  settle_input(words, arguments, options);
  if (!options.silent) command.warnings += warn_of_shared_files(arguments);
  settle_output(words, arguments, command);
  check_run_options(options);
  if (options.quiet) return command;
  for (const std::string& warning : option_warnings(options, arguments.output))
    command.warnings += warning_line(warning);
  return command;
}

}  // namespace gpualign::bowtie2
