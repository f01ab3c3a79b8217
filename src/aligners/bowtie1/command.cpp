#include "aligners/bowtie1/command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <span>

#include "aligners/bowtie1/arguments.hpp"
#include "base/error.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace gpualign::bowtie1 {
namespace {

constexpr int kMostSamMapq = 255;

constexpr const char* kIntroduction =
    R"(Aligns short reads on a GPU, with Bowtie 1's indexes, options and output.

  gpualign -x genome reads.fq.gz -S out.sam
  gpualign -x genome -1 r1.fq.gz -2 r2.fq.gz -X 500 out.bam
  gpualign -x genome -v 2 -m 1 --best --strata chip.fq.gz chip.bam
  gpualign -x hairpins -v 1 -a --best --strata --norc -f small.fa hits.txt
  gpualign -x genome raw.fq.gz --trim auto --markdup --reports qc out.bam
  gpualign -x genome --samples sheet.csv --out-dir aligned --bam

Usage: gpualign [options] -x INDEX {READS | -U READS} [OUTPUT]
  or:  gpualign [options] -x INDEX -1 FILES -2 FILES [OUTPUT]
  or:  gpualign [options] -x INDEX {--interleaved | --12} FILES [OUTPUT]
  or:  gpualign [options] -x INDEX --samples SHEET --out-dir DIR

OUTPUT defaults to standard output. A name ending in .bam gives BAM, and one
ending in .gz compressed text. Options may stand anywhere.)";

int count_read_sources(const AlignArguments& arguments) {
  return !arguments.single_reads.empty() + !arguments.tabbed.empty() +
         !arguments.interleaved.empty() +
         (!arguments.first_mates.empty() || !arguments.options.input.mates.empty());
}

// Other tools' -a, -q and -t take an adapter or a number. Here that would name a file.
std::string value_after_flag(std::span<const std::string> words, const CommandLine& line) {
  for (const std::string& word : words) {
    const bool number = word.find_first_not_of("0123456789") == std::string::npos;
    const std::string flag = line.flag_before(word);
    if (flag.empty() || flag == "-c" ||
        !(number || is_bases(word) || word == "true" || word == "false"))
      continue;
    return fmt::format("{} takes no value, so '{}' was taken for a file's name", flag, word);
  }
  return "";
}

// As in Bowtie: the index, the reads and the output, each only if no option has named it.
void place_positionals(std::span<const std::string> words, const CommandLine& line,
                       AlignArguments& arguments) {
  AlignOptions& options = arguments.options;
  const std::span<const std::string> all = words;
  const auto take = [&words] {
    const std::string& word = words.front();
    words = words.subspan(1);
    return word;
  };
  if (options.index_prefix.empty() && !words.empty()) options.index_prefix = take();
  if (words.empty()) return;
  refuse_if(!options.samples.sheet_path.empty(),
            "unexpected argument '" + words.front() +
                "': with --samples, the sheet names the reads and --out-dir the outputs");
  if (count_read_sources(arguments) == 0) arguments.single_reads = split_file_list(take());
  if (!words.empty()) options.output.path = take();
  if (words.empty()) return;
  const std::string slip = value_after_flag(all, line);
  throw InputError(fmt::format("unexpected argument '{}' after the output '{}'; {}", words.front(),
                               options.output.path,
                               slip.empty() ? "join several read files with commas" : slip));
}

OutputFormat output_format(const AlignArguments& arguments) {
  const OutputOptions& output = arguments.options.output;
  if (arguments.options.bam || output.path.ends_with(".bam")) return OutputFormat::kBam;
  return arguments.sam || output.standard_sam ? OutputFormat::kSam : OutputFormat::kNative;
}

// Every rule on options that need or exclude each other.
void check_conflicts(const AlignArguments& arguments) {
  const AlignOptions& options = arguments.options;
  const InputOptions& input = options.input;
  const SearchOptions& search = options.search;
  const OutputOptions& output = options.output;
  const int sources = count_read_sources(arguments);

  refuse_if(options.index_prefix.empty(), "no index: name it with -x; --help shows examples");
  if (options.samples.sheet_path.empty()) {
    refuse_if(sources == 0, "no reads: name them after the index, or with -U, or -1 and -2");
  } else {
    refuse_if(sources > 0, "--samples excludes -U, -1, -2, --12 and --interleaved");
  }
  refuse_if(sources > 1, "give only one of -U, -1 with -2, --12 and --interleaved");
  refuse_if(arguments.first_mates.size() != input.mates.size(),
            fmt::format("-1 and -2 need equally many entries, not {} and {}",
                        arguments.first_mates.size(), input.mates.size()));
  refuse_if(input.format == ReadFormat::kWindows && !input.mates.empty(),
            "-F makes single reads, so it excludes -1 and -2");
  refuse_if((!arguments.tabbed.empty() || !arguments.interleaved.empty()) &&
                input.format != ReadFormat::kFastq,
            "--12 and --interleaved have formats of their own, so they exclude -f, -r, -c and -F");
  refuse_if(std::ranges::count(arguments.first_mates, "-") > 0 &&
                std::ranges::count(input.mates, "-") > 0,
            "-1 and -2 cannot both read standard input; see --interleaved");

  if (search.strata) {
    const bool three_mismatches = !search.seeded && search.mismatches == 3;
    refuse_if(!search.best && !search.sample_over_limit && !three_mismatches,
              "--strata needs --best");
    refuse_if(!arguments.report_all && search.report_limit == 1 && search.hit_limit == kUnlimited,
              "--strata needs -a, -m, -M or a -k above 1");
  }

  refuse_if((output_format(arguments) == OutputFormat::kBam || output.standard_sam ||
             options.stages.any()) &&
                options.format.mapq > kMostSamMapq,
            "BAM and --standard-sam need a --mapq of at most 255");
}

// Options that are valid, but will not do what their user probably thinks.
std::vector<std::string> find_warnings(const AlignOptions& options, const CommandLine& line) {
  const InputOptions& input = options.input;
  const OutputOptions& output = options.output;
  const bool native = output.format == OutputFormat::kNative;
  if (options.quiet) return {};
  std::vector<std::string> warnings = run_option_warnings(options);
  if (!native && options.format.suppressed_columns != 0) {
    warnings.emplace_back("--suppress has no effect on SAM or BAM");
  }
  if (native && (output.path.ends_with(".sam") || output.path.ends_with(".sam.gz"))) {
    warnings.push_back(output.path + " gets Bowtie's own format; add -S for SAM");
  }
  if (const std::string slip = value_after_flag({&output.path, 1}, line); !slip.empty()) {
    warnings.push_back(slip + ": the output's");
  } else if (input.format == ReadFormat::kCommandLine && is_bases(output.path)) {
    warnings.push_back("the sequence " + output.path +
                       " was taken for the output's name; join several with commas");
  }
  if (input.format == ReadFormat::kWindows && (input.trim5 > 0 || input.trim3 > 0)) {
    warnings.emplace_back("-5 and -3 have no effect with -F");
  }
  const StageOptions& stages = options.stages;
  if (options.search.report_limit > 1 && !output.standard_sam) {
    if (stages.features)
      warnings.emplace_back(
          "each of a read's alignments will be counted; --standard-sam adds the NH tag, by which "
          "--features knows them");
    if (stages.duplicates != sorting::SinkOptions::Duplicates::kIgnore) {
      warnings.emplace_back(
          "samtools' rules take a read's further alignments for mates or duplicates; add "
          "--standard-sam, which flags them as secondary");
    }
  }
  if (input.may_hold_pairs() && options.search.min_insert > options.search.max_insert) {
    warnings.emplace_back("-I is above -X, so hardly any pair can align");
  }
  return warnings;
}

AlignOptions settle(const AlignArguments& arguments) {
  AlignOptions options = arguments.options;
  for (const auto* list : {&arguments.single_reads, &arguments.first_mates, &arguments.tabbed,
                           &arguments.interleaved}) {
    if (!list->empty()) options.input.reads = *list;
  }
  if (!arguments.tabbed.empty()) options.input.format = ReadFormat::kTabbed;
  if (!arguments.interleaved.empty()) options.input.format = ReadFormat::kInterleaved;
  if (arguments.report_all) options.search.report_limit = kUnlimited;
  options.output.format = output_format(arguments);
  settle_stage_options(options, options.output.format != OutputFormat::kNative);
  options.output.native_columns = kNativeColumns - std::popcount(options.format.suppressed_columns);
  return options;
}

}  // namespace

AlignCommand parse_align_command(int argc, const char* const* argv) {
  AlignArguments arguments;
  arguments.options.threads = usable_cores();
  CommandLine line({"gpualign", "bowtie", "bowtie-align-s"}, kIntroduction);
  declare_align_options(line, arguments);
  const auto positionals = line.parse(argc, argv);
  if (!positionals) return {AlignCommand::Action::kDone, {}, {}};
  if (arguments.options.list_devices)
    return {AlignCommand::Action::kListDevices, arguments.options, {}};

  // So that a job gives the same files, @PG and all, whether or not it was resumed.
  arguments.options.output.command_line = line.as_typed("--resume");
  place_positionals(*positionals, line, arguments);
  check_conflicts(arguments);
  const AlignOptions options = settle(arguments);
  check_run_options(options);
  return {AlignCommand::Action::kAlign, options, find_warnings(options, line)};
}

}  // namespace gpualign::bowtie1
