#include "gpualign/align_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "cli/align_arguments.hpp"
#include "gpualign/error.hpp"
#include "gpualign/system.hpp"
#include "util/text.hpp"

namespace gpualign {
namespace {

constexpr int kMostSamMapq = 255;

constexpr const char* kIntroduction =
    R"(Aligns short reads on a GPU, with Bowtie 1's indexes, options and output.

Examples:
  gpualign -x genome reads.fq.gz -S out.sam
  gpualign -x genome -1 r1.fq.gz -2 r2.fq.gz -X 500 out.bam
  gpualign -x genome -v 2 -m 1 --best --strata chip.fq.gz chip.bam
  gpualign -x hairpins -v 1 -a --best --strata --norc -f small.fa hits.txt
  gpualign -x genome --samples sheet.csv --out-dir aligned --bam

Usage:
  gpualign [options] -x INDEX {READS | -U READS | -1 FILES -2 FILES |
                               --interleaved FILES | --12 FILES} [OUTPUT]
  gpualign [options] -x INDEX --samples SHEET --out-dir DIR

OUTPUT defaults to standard output. A name ending in .bam gives BAM, and one
ending in .gz compressed text. Options may stand anywhere.)";

void refuse_if(bool conflict, const std::string& message) {
  if (conflict) throw InputError(message);
}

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

// What is wrong with the first --sam-RG field that is not TAG:VALUE; empty if none is.
std::string read_group_fault(const std::vector<std::string>& given) {
  for (std::string_view fields : given) {
    do {
      const std::string_view field = take_until(fields, '\t');
      if (field.size() > 3 && std::isalpha(static_cast<unsigned char>(field[0])) != 0 &&
          std::isalnum(static_cast<unsigned char>(field[1])) != 0 && field[2] == ':')
        continue;
      return fmt::format(
          "--sam-RG '{}' is not TAG:VALUE, as in SM:liver, so samtools would refuse the header",
          excerpt(field));
    } while (!fields.empty());
  }
  return "";
}

OutputFormat output_format(const AlignArguments& arguments) {
  const OutputOptions& output = arguments.options.output;
  if (arguments.bam || output.path.ends_with(".bam")) return OutputFormat::kBam;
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
    refuse_if(!options.samples.out_dir.empty(), "--out-dir needs --samples");
    refuse_if(options.samples.resume, "--resume needs --samples");
    refuse_if(sources == 0, "no reads: name them after the index, or with -U, or -1 and -2");
  } else {
    refuse_if(options.samples.out_dir.empty(), "--samples needs --out-dir");
    refuse_if(sources > 0, "--samples excludes -U, -1, -2, --12 and --interleaved");
    refuse_if(input.format == ReadFormat::kCommandLine, "--samples excludes -c");
  }

  refuse_if(sources > 1, "give only one of -U, -1 with -2, --12 and --interleaved");
  refuse_if(arguments.first_mates.size() != input.mates.size(),
            "-1 and -2 need equally many entries, not " +
                std::to_string(arguments.first_mates.size()) + " and " +
                std::to_string(input.mates.size()));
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

  const bool bam = output_format(arguments) == OutputFormat::kBam;
  if (bam || output.standard_sam) {
    const std::string strict = bam ? "BAM" : "--standard-sam";
    refuse_if(output.reference_ids, strict + " excludes --refidx");
    refuse_if(output.mapq > kMostSamMapq, strict + " needs a --mapq of at most 255");
    const std::string fault = read_group_fault(output.read_group);
    refuse_if(!fault.empty(), fault);
  }
  refuse_if(bam && !(output.sam_header && output.sam_sequence_lines),
            "BAM needs its header, so it excludes --sam-nohead and --sam-nosq");
}

// Options that are valid, but will not do what their user probably thinks.
std::vector<std::string> find_warnings(const AlignOptions& options, const CommandLine& line) {
  const InputOptions& input = options.input;
  const OutputOptions& output = options.output;
  const bool native = output.format == OutputFormat::kNative;
  std::vector<std::string> warnings;
  if (options.quiet) return warnings;
  if (!native && output.suppressed_columns != 0) {
    warnings.emplace_back("--suppress has no effect on SAM or BAM");
  }
  if (native && (output.path.ends_with(".sam") || output.path.ends_with(".sam.gz"))) {
    warnings.push_back(output.path + " gets Bowtie's own format; add -S for SAM");
  }
  if (output.path.ends_with(".cram")) {
    warnings.push_back(output.path + " will not be CRAM; write BAM, and convert it with samtools");
  }
  if (const std::string slip = value_after_flag({&output.path, 1}, line); !slip.empty()) {
    warnings.push_back(slip + ": the output's");
  } else if (input.format == ReadFormat::kCommandLine && is_bases(output.path)) {
    warnings.push_back("the sequence " + output.path +
                       " was taken for the output's name; join several with commas");
  }
  if (!native && !output.read_group.empty()) {
    const std::string fields = fmt::format("\t{}", fmt::join(output.read_group, "\t"));
    if (const std::string fault = read_group_fault(output.read_group); !fault.empty()) {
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
  if (input.format == ReadFormat::kWindows && (input.trim5 > 0 || input.trim3 > 0)) {
    warnings.emplace_back("-5 and -3 have no effect with -F");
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
  if (arguments.list_devices) return {AlignCommand::Action::kListDevices, arguments.options, {}};

  // So that a job gives the same files, @PG and all, whether or not it was resumed.
  arguments.options.output.command_line = line.as_typed("--resume");
  place_positionals(*positionals, line, arguments);
  check_conflicts(arguments);
  const AlignOptions options = settle(arguments);
  return {AlignCommand::Action::kAlign, options, find_warnings(options, line)};
}

}  // namespace gpualign
