#include "aligners/bowtie2/arguments.hpp"

#include <algorithm>
#include <cctype>
#include <climits>

#include "base/error.hpp"
#include "reads/input_arguments.hpp"

namespace gpualign::bowtie2 {
namespace {

constexpr int kMostThreads = 4096;

void declare_sources(CommandLine& line, AlignArguments& arguments) {
  const auto list = [&line](const char* names, std::vector<std::string>& target, const char* help) {
    list_option(line, names, target, help);
    line.takes_further_words();
  };
  line.group("Index and reads (FILES is a comma list; - is standard input)");
  line.text("-x,--index", "INDEX", arguments.options.index_prefix, "the index, without .1.bt2");
  line.flag("--large-index", arguments.options.large_index,
            "use the .bt2l index if there are both kinds");
  list("-U,--reads", arguments.single_reads, "single reads");
  list("-1", arguments.first_mates, "first mates");
  list("-2", arguments.second_mates, "second mates");
  list("--interleaved", arguments.interleaved, "alternating mates");
  list("--tab5,--12", arguments.tab5, "a read or a pair on each tab-separated line");
  list("--tab6", arguments.tab6, "likewise, with a name for each mate");
  list("-b", arguments.bam, "the unaligned single reads of BAM files");
  line.flag("--align-paired-reads", arguments.bam_pairs, "with -b: their unaligned pairs instead");
  line.flag("--preserve-tags", arguments.input.bam_tags, "with -b: copy each read's tags");
}

void declare_formats(CommandLine& line, AlignArguments& arguments) {
  const auto format = [&](const char* name, ReadFormat value, const char* help) {
    line.flag(name, help, [&arguments, name, value] {
      arguments.formats.emplace_back(name);
      arguments.options.input.format = value;
    });
  };
  format("-q", ReadFormat::kFastq, "reads are FASTQ (default)");
  format("-f", ReadFormat::kFasta, "reads are FASTA");
  format("-r", ReadFormat::kRaw, "reads are bare sequences, one a line");
  format("-c", ReadFormat::kCommandLine, "the lists hold sequences, not file names");
  format("--qseq", ReadFormat::kQseq, "reads are in Illumina's qseq format");
  line.option("-F", "LENGTH,STEP", "reads are windows of FASTA sequences",
              [&arguments](const std::string& text) {
                arguments.formats.emplace_back("-F");
                parse_windows(text, arguments.options.input);
              });
}

void declare_side_files(CommandLine& line, Bowtie2Output& output) {
  static constexpr std::array kContents = {
      "single reads that aligned", "single reads that did not align", "concordant pairs",
      "pairs that are not concordant", "mates that did not align"};
  line.group("Side files (% in a name stands for the mate's number)");
  for (const bool gzip : {false, true}) {
    for (std::size_t side = 0; side < kContents.size(); ++side) {
      const std::string name = Bowtie2Output::kOptions[side];
      line.option(gzip ? name + "-gz" : name, "FILE",
                  gzip ? "as " + name + ", with gzip" : std::string("copy ") + kContents[side],
                  [&output, side, gzip](const std::string& path) {
                    check_output_name(path);
                    output.side_files[side] = {path, gzip};
                  });
      for (const char* method : {"-bz2", "-lz4", "-zst"}) {
        if (gzip) line.refused(name + method, "side files are plain, or gzip with " + name + "-gz");
      }
    }
  }
}

void choose_tags(const std::string& list, std::set<std::string>& tags) {
  for (std::string name : split_commas(list)) {
    const bool is_off = name.starts_with('-');
    name.erase(0, is_off ? 1 : 0);
    for (char& letter : name)
      letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    refuse_if(!RecordOptions().tags.contains(name) && name != "yn" && name != "zs",
              "only xs, xn, xm, xo, xg, nm, md, ys, yt, yf, yn and zs can be chosen, not " + name);
    if (is_off) {
      tags.erase(name);
    } else {
      tags.insert(name);
    }
  }
}

void declare_sam(CommandLine& line, AlignOptions& options) {
  OutputOptions& output = options.output;
  RecordOptions& records = options.records;
  const auto add_to_group = [&](const std::string& field) {
    refuse_if(field.find_first_of("\r\n") != std::string::npos,
              "a line break would end the @RG line");
    if (!field.starts_with("ID:")) return output.read_group.push_back(field);
    refuse_if(field.size() == 3, "the ID is empty");
    records.read_group = field.substr(3);
  };
  line.group("SAM and BAM");
  line.flag("--no-unal", output.sam_unaligned, "write no records for unaligned reads", false);
  line.flag("--no-hd", output.sam_header, "write no header", false);
  line.flag("--no-sq", output.sam_sequence_lines, "write no @SQ lines", false);
  line.option("--rg-id,--sam-rg-id", "ID", "add an @RG line, and RG to each record",
              [add_to_group](const std::string& id) { add_to_group("ID:" + id); });
  line.option("--rg,--sam-rg", "TAG:VALUE", "add a field to the @RG line", add_to_group);
  line.flag("--omit-sec-seq,--sam-omit-sec-seq", records.omits_secondary_bases,
            "give secondary records no bases or qualities");
  line.flag("--sam-no-qname-trunc", output.sam_full_read_names, "keep read names whole");
  line.flag("--xeq", records.tells_matches, "write = and X in a CIGAR, not M");
  line.flag("--soft-clipped-unmapped-tlen", records.tlen_counts_clips,
            "leave clipped bases out of TLEN", false);
  line.flag("--sam-append-comment", records.appends_comment,
            "end each line with the read's comment");
  line.option("--sam-opt-config", "TAGS", "switch tags on or off, as in yn,-md",
              [&records](const std::string& list) { choose_tags(list, records.tags); });
  line.group("");
  line.flag("--no-head,--no-HD,--sam-no-hd,--sam-no-head,--sam-nohead,--sam-noHD",
            output.sam_header, "", false);
  line.flag("--no-SQ,--sam-no-sq,--sam-nosq,--sam-noSQ", output.sam_sequence_lines, "", false);
  line.option("--RG,--sam-RG", "TAG:VALUE", "", add_to_group);
  line.flag("--show-rand-seed", "", [&records] { records.tags.insert("zs"); });
}

void declare_ignored_and_refused(CommandLine& line) {
  line.group("Accepted for Bowtie 2's sake, with no effect");
  line.ignored("--reorder", "", "output is always in input order");
  line.ignored("--mm,--shmem", "", "each process loads its own copy of the index");
  line.group("");
  line.ignored("--no-named-pipes,--keep,--mmsweep,--sanity,--filepar,--refidx,--fullref,--no-cache",
               "", "");
  line.ignored(
      "--temp-directory,--met,--cachelim,--cachesz,--reads-per-batch,--thread-ceiling,"
      "--thread-piddir,--wrapper,--dp-fail-streak,--ee-fail-streak,--ug-fail-streak",
      "N", "");
  line.refused("--met-file,--met-stderr,--met-read,--read-times",
               "those counters are Bowtie 2's own; see --stats");
  line.refused("--verbose,--startverbose,--debug,--sanitized",
               "it debugs Bowtie 2 itself; see --stats");
  line.refused("-o,--offrate", "Bowtie 2.5.4 rejects it too; the output is named with -S");
  line.refused("--sra-acc", "fetch the reads as FASTQ first");
  line.refused("--ref-string,--reference-string", "index the sequence with gpualign2-build -c");
  line.refused("-d,--deterministic-seeds", "it came after Bowtie 2.5.4");
  line.refused("-Q,--quals,--Q1,--Q2", "Bowtie 2 ignores quality files; give the reads as FASTQ");
  line.refused(
      "--mapq-extra,--mapq-print-inputs,--seed-summ,--hadoopout,--log-dp,--log-dp-opp,"
      "--passthrough,--arg-desc,--partition",
      "it is one of Bowtie 2's undocumented options");
  line.foreign("-v,-n,-e,-l,-m,-y,--best,--strata,--max,--suppress,--tryhard,--maxbts,--chunkmbs",
               "it is Bowtie 1's, which gpualign takes");
}

}  // namespace

void declare_input_options(CommandLine& line, AlignArguments& arguments) {
  declare_sources(line, arguments);
  declare_formats(line, arguments);
  declare_read_handling(line, arguments.options.input);
  line.group("Choosing and trimming reads");
  line.option("--trim-to", "[3:|5:]N", "then cut reads down to N bases, from the 3' or 5' end",
              [&input = arguments.input](const std::string& text) {
                input.trims_to_3_end = text.starts_with("5:");
                const bool names_end = input.trims_to_3_end || text.starts_with("3:");
                input.trim_to = parse_integer(text.substr(names_end ? 2 : 0), 0, INT_MAX);
                if (input.trim_to == 0) input.trim_to = Bowtie2Input().trim_to;
              });
  line.flag("--qc-filter", arguments.qc_filter, "with --qseq: do not align reads marked as bad");
}

void declare_output_options(CommandLine& line, AlignArguments& arguments) {
  AlignOptions& options = arguments.options;
  line.group("Output");
  line.output("-S,--output", "FILE", options.output.path, "SAM; or BAM, if the name ends in .bam");
  line.flag("--quiet", options.silent, "print no summary, warnings or progress");
  line.flag("-t,--time", options.print_times, "print how long each phase took");
  line.output("--log-file", "FILE", arguments.log_path, "write those lines to FILE");
  declare_side_files(line, arguments.output);
  declare_sam(line, options);
  line.group("Devices and threads");
  line.number("-p,--threads", options.threads, "host threads (all usable cores)", 1, kMostThreads);
  declare_ignored_and_refused(line);
  declare_run_options(line, options);
  line.group("");
  line.flag("--show-work", options.records.shows_work, "");
  line.brief_help(
      "-x,-U,-1,-2,-f,--very-sensitive,--local,-k,-X,--no-mixed,--no-discordant,-S,--no-unal,--un,"
      "--un-conc,--trim,--sort,--markdup,--filter,--counts,--reports,--samples,--out-dir,--resume,"
      "-p,--device");
}

}  // namespace gpualign::bowtie2
