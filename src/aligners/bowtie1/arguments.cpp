#include "aligners/bowtie1/arguments.hpp"

#include <climits>

#include "base/error.hpp"
#include "reads/input_arguments.hpp"

namespace gpualign::bowtie1 {
namespace {

constexpr int kMostMismatches = 3;
constexpr int kLeastSeedLength = 5;
constexpr int kLeastOffsetBase = -999'999;
constexpr int kMostThreads = 4096;

// Bowtie's numbers are C ints, which also keeps them clear of kUnlimited.
std::uint32_t parse_count(std::string_view text, int least, int most = INT_MAX) {
  return static_cast<std::uint32_t>(parse_integer(text, least, most));
}

void declare_files(CommandLine& line, AlignArguments& arguments) {
  AlignOptions& options = arguments.options;
  ReadFormat& format = options.input.format;
  line.group("Index and reads (FILES is a comma list; - is standard input)");
  line.text("-x", "INDEX", options.index_prefix, "the index, without .1.ebwt");
  line.flag("--large-index", options.large_index, "use the .ebwtl index if there are both kinds");
  list_option(line, "-U", arguments.single_reads, "single reads, in place of READS");
  list_option(line, "-1", arguments.first_mates, "first mates");
  list_option(line, "-2", options.input.mates, "second mates");
  list_option(line, "--interleaved", arguments.interleaved, "FASTQ with alternating mates");
  list_option(line, "--12", arguments.tabbed, "a read or a pair on each tab-separated line");
  line.flag("-q", format, "reads are FASTQ (default)", ReadFormat::kFastq);
  line.flag("-f", format, "reads are FASTA", ReadFormat::kFasta);
  line.flag("-r", format, "reads are bare sequences, one a line", ReadFormat::kRaw);
  line.flag("-c", format, "the lists hold sequences, not file names", ReadFormat::kCommandLine);
  line.option("-F", "LENGTH,STEP", "reads are windows of FASTA sequences",
              [&options](const std::string& text) { parse_windows(text, options.input); });
}

void declare_alignment(CommandLine& line, SearchOptions& search) {
  const auto mode = [&search](bool seeded) {
    return [&search, seeded](const std::string& text) {
      search.mismatches = parse_count(text, 0, kMostMismatches);
      search.seeded = seeded;
    };
  };
  line.group("What counts as an alignment");
  line.option("-v", "N", "at most N mismatches (0-3), whatever the qualities", mode(false));
  line.option("-n,--seedmms", "N", "at most N mismatches (0-3) in the seed (default: -n 2)",
              mode(true));
  line.number("-l,--seedlen", search.seed_length, "with -n: the seed's length (28)",
              kLeastSeedLength, INT_MAX);
  line.number("-e,--maqerr", search.max_penalty, "with -n: limit on summed mismatch qualities (70)",
              1, INT_MAX);
  line.flag("--nomaqround", search.round_qualities, "do not round qualities to 0, 10, 20, 30",
            false);
  line.flag("--nofw", search.forward_strand, "leave out the forward strand", false);
  line.flag("--norc", search.reverse_strand, "leave out the reverse strand", false);
  line.option("--maxbts", "N", "backtracks for -n 2 and 3 (125; 800 with --best)",
              [&search](const std::string& text) { search.max_backtracks = parse_count(text, 0); });
  line.flag("-y,--tryhard", search.try_hard, "lift --maxbts and --pairtries");
}

void declare_pairs(CommandLine& line, SearchOptions& search) {
  MateOrientation& orientation = search.orientation;
  line.group("Pairs");
  line.number("-I,--minins", search.min_insert, "shortest fragment (0)", 0, INT_MAX);
  line.number("-X,--maxins", search.max_insert, "longest fragment (250)", 1, INT_MAX);
  line.flag("--fr", orientation, "mates face each other (default)",
            MateOrientation::kForwardReverse);
  line.flag("--rf", orientation, "mates face away from each other",
            MateOrientation::kReverseForward);
  line.flag("--ff", orientation, "mates are on one strand", MateOrientation::kForwardForward);
  line.flag("--allow-contain", search.allow_contain, "one mate may lie within the other");
  line.number("--pairtries", search.pair_tries, "places at which to look for the mate (100)", 1,
              INT_MAX);
}

void declare_reporting(CommandLine& line, AlignArguments& arguments) {
  SearchOptions& search = arguments.options.search;
  line.group("Which alignments are reported");
  line.number("-k,--khits", search.report_limit, "up to N for each read (1)", 1, INT_MAX);
  line.flag("-a,--all", arguments.report_all, "all of them");
  line.number("-m,--mhits", search.hit_limit, "none for a read that has more than N", 1, INT_MAX);
  line.option("-M", "N", "one, at random, for a read that has more than N",
              [&search](const std::string& text) {
                search.hit_limit = parse_count(text, 1);
                search.sample_over_limit = true;
              });
  line.flag("--best", search.best, "the best first");
  line.flag("--strata", search.strata, "with --best: only those with fewest mismatches");
  line.number("--seed", search.random_seed, "seed for the choice among equals (0)", 0, INT_MAX);
}

void declare_output(CommandLine& line, AlignArguments& arguments) {
  OutputOptions& output = arguments.options.output;
  FormatOptions& format = arguments.options.format;
  line.group("Output");
  line.flag("-S,--sam", arguments.sam, "write SAM, not Bowtie's own format");
  line.text("--al", "FILE", output.aligned_path, "copy reads that aligned to FILE");
  line.text("--un", "FILE", output.unaligned_path, "copy reads that did not align to FILE");
  line.text("--max", "FILE", output.over_limit_path, "copy reads over the -m or -M limit to FILE");
  line.flag("--fullref", output.full_reference_names, "keep reference names whole");
  line.flag("--refidx", output.reference_ids, "give references by number, from 0");
  line.flag("--quiet", arguments.options.quiet, "print no warnings and no progress");
  line.flag("-t,--time", arguments.options.print_times, "print how long each phase took");

  line.group("Bowtie's own format");
  line.number("-B,--offbase", format.offset_base, "number of a reference's first base (0)",
              kLeastOffsetBase, INT_MAX);
  line.option("--suppress", "COLUMNS", "leave out these columns, as 1,5,6",
              [&format](const std::string& list) {
                for (const std::string& entry : split_commas(list)) {
                  const std::uint32_t column = parse_count(entry, 1);
                  if (column <= kNativeColumns) format.suppressed_columns |= 1U << (column - 1);
                }
              });

  line.group("SAM and BAM");
  line.flag("--no-unal", output.sam_unaligned, "write no records for unaligned reads", false);
  line.number("--mapq", format.mapq, "MAPQ of aligned reads (255)");
  line.option("--sam-RG", "TAG:VALUE", "add a field to the @RG line",
              [&output](const std::string& field) {
                if (field.find_first_of("\r\n") != std::string::npos) {
                  throw InputError("a line break would end the @RG line");
                }
                output.read_group.push_back(field);
              });
  line.flag("--sam-nohead", output.sam_header, "write no header", false);
  line.flag("--sam-nosq,--sam-noSQ", output.sam_sequence_lines, "write no @SQ lines", false);
  line.flag("--sam-no-qname-trunc", output.sam_full_read_names, "keep read names whole");
}

void declare_without_effect(CommandLine& line) {
  line.group("Accepted for Bowtie's sake, with no effect");
  line.ignored("--chunkmbs", "N", "search memory grows as needed");
  line.ignored("--reorder", "", "output is always in input order");
  line.ignored("--reads-per-batch", "N", "see --batch-reads");
  line.option(
      "-o,--offrate", "N", "the index is used as it was built", [](const std::string& text) {
        if (text.find_first_not_of("0123456789") == std::string::npos) return;
        throw InputError("expected a number, not '" + text + "'; the output is named without -o");
      });
  line.ignored("--mm", "", "each process loads its own copy of the index");
  line.ignored("--shmem", "", "likewise");
  line.ignored("--verbose", "", "see --stats");

  // Bowtie takes these too, though its manual and usage text leave them out.
  line.group("");
  for (const char* name :
       {"--debug", "--startverbose", "--chunkverbose", "--mmsweep", "--strandfix"}) {
    line.ignored(name, "", "");
  }
  for (const char* name : {"--chunksz", "--cachelim", "--cachesz", "--thread-ceiling",
                           "--thread-piddir", "--wrapper"}) {
    line.ignored(name, "N", "");
  }
}

void declare_refused(CommandLine& line) {
  line.refused("-C,--color", "colorspace went out of Bowtie in 1.3.0");
  for (const char* names : {"-Q,--quals", "--Q1", "--Q2"}) {
    line.refused(names, "Bowtie 1.3.1 ignores quality files; give the reads as FASTQ");
  }
  for (const char* name :
       {"--better",      "--cost",     "--filepar", "--hadoopout",  "--isarate",  "--mixthresh",
        "--noreconcile", "--oldbest",  "--orig",    "--partition",  "--pause",    "--pev2",
        "--phased",      "--prewidth", "--range",   "--reportopps", "--reportse", "--sanity",
        "--showseed",    "--stateful", "-b",        "-w",           "-z"}) {
    line.refused(name, "it is one of Bowtie's undocumented options");
  }
  line.foreign(
      "--very-fast,--fast,--sensitive,--very-sensitive,--very-fast-local,--fast-local,"
      "--sensitive-local,--very-sensitive-local,--local,--end-to-end,-N,-L,-i,-D,-R,--n-ceil,--"
      "dpad,"
      "--gbar,--ignore-quals,--no-1mm-upfront,--ma,--mp,--np,--rdg,--rfg,--score-min,--no-mixed,"
      "--no-discordant,--dovetail,--no-contain,--no-overlap,--un-gz,--un-bz2,--un-lz4,--un-conc,"
      "--un-conc-gz,--un-conc-bz2,--al-gz,--al-bz2,--al-lz4,--al-conc,--al-conc-gz,--al-conc-bz2,"
      "--met,--met-file,--met-stderr,--no-hd,--no-head,--no-sq,--rg,--rg-id,--omit-sec-seq,--xeq,"
      "--soft-clipped-unmapped-tlen,--sam-append-comment,--qc-filter,--non-deterministic,--tab5,"
      "--tab6,--qseq,--trim-to,--upto,--int-quals,--sra-acc,--preserve-tags,--align-paired-reads",
      "it is Bowtie 2's, which gpualign2 takes");
}

}  // namespace

void declare_align_options(CommandLine& line, AlignArguments& arguments) {
  AlignOptions& options = arguments.options;
  declare_files(line, arguments);
  declare_read_handling(line, options.input);
  declare_alignment(line, options.search);
  declare_pairs(line, options.search);
  declare_reporting(line, arguments);
  declare_output(line, arguments);
  line.group("Devices and threads");
  line.number("-p,--threads", options.threads, "host threads (all usable cores)", 1, kMostThreads);
  declare_without_effect(line);
  declare_refused(line);
  declare_run_options(line, options);
  line.brief_help(
      "-x,-U,-1,-2,-v,-n,-k,-a,-m,--best,--strata,-S,--un,--trim,--sort,--markdup,--filter,"
      "--counts,--reports,--samples,--out-dir,--resume,-p,--device");
}

}  // namespace gpualign::bowtie1
