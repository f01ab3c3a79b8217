// The command line, and the texts of a run's report.
#include <gmock/gmock.h>

#include <sstream>

#include "aligners/bowtie1/command.hpp"
#include "aligners/bowtie1/summary.hpp"
#include "base/command_line.hpp"
#include "base/error.hpp"

namespace gpualign::bowtie1 {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

AlignCommand command(const std::string& line) {
  std::istringstream stream("gpualign " + line);
  const std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
  std::vector<const char*> argv(words.size());
  std::ranges::transform(words, argv.begin(), &std::string::c_str);
  return parse_align_command(static_cast<int>(argv.size()), argv.data());
}

AlignOptions with(const std::string& options) {
  return command("-x i r " + options).options;
}

TEST(AlignCommand, TakesBothToolsForms) {
  for (const char* line : {"-x i -U a,b -S o", "i a,b o -S", "-S a,,b, -x i o", "-Ua -U b -Sxi o",
                           "--sam -- i a,b o"}) {
    const AlignOptions options = command(line).options;
    EXPECT_EQ(options.index_prefix, "i") << line;
    EXPECT_THAT(options.input.reads, ElementsAre("a", "b")) << line;
    EXPECT_EQ(options.output.path, "o") << line;
    EXPECT_EQ(options.output.format, OutputFormat::kSam) << line;
  }
}

TEST(AlignCommand, NamesPairs) {
  const AlignOptions mates = command("-f i -1 a -2 b o").options;
  EXPECT_THAT(mates.input.reads, ElementsAre("a"));
  EXPECT_THAT(mates.input.mates, ElementsAre("b"));
  EXPECT_EQ(mates.input.format, ReadFormat::kFasta);
  EXPECT_EQ(mates.output.path, "o");
  EXPECT_EQ(command("i --12 -").options.input.format, ReadFormat::kTabbed);
  EXPECT_EQ(command("i --interleaved a -q").options.input.format, ReadFormat::kInterleaved);
}

TEST(AlignCommand, LeavesOddWordsAlone) {
  EXPECT_EQ(with("[a,b]").output.path, "[a,b]");
  EXPECT_EQ(with("--un -k").output.unaligned_path, "-k");
  EXPECT_EQ(with("-B -5").format.offset_base, -5);
  EXPECT_EQ(with("-5 010").input.trim5, 10U);
  EXPECT_THAT(with("--sam-RG ID:a,b --sam-RG=SM:c=d o").output.read_group,
              ElementsAre("ID:a,b", "SM:c=d"));
}

TEST(AlignCommand, LaterOptionsWinWhereTheyDoInBowtie) {
  EXPECT_TRUE(with("-v 1 -n 3").search.seeded);
  EXPECT_FALSE(with("-v 0 -n 3 -v1").search.seeded);
  EXPECT_EQ(with("-v 0 -n 3 -v1").search.mismatches, 1U);
  EXPECT_EQ(with("-f -r -f").input.format, ReadFormat::kFasta);
  EXPECT_EQ(with("-a -k 2").search.report_limit, kUnlimited);
  EXPECT_EQ(with("-M 1 -m 2").search.hit_limit, 2U);
  EXPECT_TRUE(with("-M 1 -m 2").search.sample_over_limit);
  EXPECT_EQ(with("--solexa-quals --phred64-quals").input.quality_scale, QualityScale::kSolexa);
  EXPECT_EQ(with("--solexa-quals --phred33-quals").input.quality_scale, QualityScale::kPhred33);
  EXPECT_EQ(with("--suppress 1 --suppress 5,8,100").format.suppressed_columns, 0b10010001U);
}

TEST(AlignCommand, OwnOptionsSpoilNoAbbreviationOfBowties) {
  EXPECT_TRUE(with("--bes").search.best);
  EXPECT_EQ(with("--de").device.kind, DeviceOptions::Kind::kAuto);  // --debug
  EXPECT_EQ(with("--k 5").search.report_limit, 5U);                 // --khits, not --kernel-ms
  EXPECT_EQ(with("--ke 5").device.kernel_ms, 5);
  EXPECT_TRUE(with("--l").large_index);
  EXPECT_EQ(with("--al x").output.aligned_path, "x");
  EXPECT_EQ(with("--seed=7").search.random_seed, 7U);
}

TEST(AlignCommand, ReadsItsOwnOptions) {
  EXPECT_EQ(with("").threads, usable_cores());
  EXPECT_THAT(with("--device 3 --device 0,0").device.ordinals, ElementsAre(0, 0));
  EXPECT_EQ(with("--device all").device.kind, DeviceOptions::Kind::kAllGpus);
  EXPECT_EQ(with("--gpu-memory 7G").device.memory_cap_bytes, std::uint64_t{7} << 30);
  EXPECT_EQ(parse_byte_size("1.5mib"), std::uint64_t{3} << 19);
  EXPECT_EQ(with("o.bam").output.format, OutputFormat::kBam);
  EXPECT_EQ(with("--standard-sam").output.format, OutputFormat::kSam);
  EXPECT_EQ(with("-F k:20,i:3").input.window_step, 3U);
  EXPECT_EQ(command("i --samples s --out-dir d --bam").options.output.format, OutputFormat::kBam);
  EXPECT_EQ(command("--list-devices").action, AlignCommand::Action::kListDevices);
}

TEST(AlignCommand, ResumeLeavesNoTraceInTheProgramLine) {
  for (const std::string resume : {"--resume", "--resum", "--res"}) {
    EXPECT_EQ(
        command("i --samples s " + resume + " --out-dir --resume").options.output.command_line,
        "gpualign i --samples s --out-dir --resume");
  }
}

TEST(AlignCommand, WarnsOfLikelyMistakes) {
  EXPECT_THAT(command("i r o.sam").warnings, ElementsAre(HasSubstr("add -S")));
  EXPECT_THAT(command("i r -S o.cram").warnings, ElementsAre(HasSubstr("not be CRAM")));
  EXPECT_THAT(command("i r -S --suppress 1").warnings, ElementsAre(HasSubstr("--suppress")));
  EXPECT_THAT(command("i r -F 20,1 -5 1").warnings, ElementsAre(HasSubstr("-5 and -3")));
  EXPECT_THAT(command("i -1 a -2 b -I 300").warnings, ElementsAre(HasSubstr("-I is above -X")));
  EXPECT_THAT(command("i r -a TGGAATTC").warnings, ElementsAre(HasSubstr("-a takes no value")));
  EXPECT_THAT(command("i r -q 20").warnings, ElementsAre(HasSubstr("-q takes no value")));
  EXPECT_THAT(command("i -c ACGT GGCC").warnings, ElementsAre(HasSubstr("with commas")));
  EXPECT_THAT(command("i x.2.fq,x.1.fq").warnings, ElementsAre(HasSubstr("named like mates")));
  EXPECT_THAT(command("i r --un u.bz2").warnings, ElementsAre(HasSubstr("will be plain text")));
  EXPECT_THAT(command("i -1 a -2 a").warnings, ElementsAre(HasSubstr("the same file")));
  EXPECT_THAT(command("i r -S --sam-RG liver").warnings, ElementsAre(HasSubstr("TAG:VALUE")));
  EXPECT_THAT(command("i r -S --sam-RG SM:a").warnings, ElementsAre(HasSubstr("without an ID")));
  EXPECT_THAT(command("i r -S --sam-RG ID:a\\tSM:b").warnings, ElementsAre(HasSubstr("once for")));
  EXPECT_THAT(command("i r -S o.sam -v 3 --strata -a").warnings, ElementsAre());
}

TEST(AlignCommand, RefusalsNameTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "no index"},
      {"-x i", "no reads"},
      {"i r o extra", "'extra'"},
      {"i r --local", "unknown option --local"},
      {"i r --very-sensitive", "Bowtie 2's"},
      {"i r -N 1", "Bowtie 2's"},
      {"i r --un-conc-gz=u", "Bowtie 2's"},
      {"i r -best", "--best has two dashes"},
      {"i r \u2013best", "typeset dash"},
      {"i -t 8 r o", "-t takes no value"},
      {"i r o.bam --sam-RG liver", "TAG:VALUE"},
      {"i r --standard-sam --sam-RG SM=liver", "TAG:VALUE"},
      {"i r -7", "unknown option -7"},
      {"i r --phred", "--phred33-quals, --phred64-quals"},
      {"i r --best=1", "--best takes no value"},
      {"i r -k", "-k needs a value"},
      {"i r -v 2x", "-v: expected a whole number from 0 to 3, not '2x'"},
      {"i r -k 0", "-k: expected"},
      {"i r -m 4294967295", "-m: expected"},
      {"i r -l 4", "-l: expected"},
      {"i r -F 2000,1", "1024"},
      {"i r --un=", "--un: the value is empty"},
      {"i r -Q q", "-Q is not supported"},
      {"i r --shows", "--showseed is not supported"},
      {"i r --device gpu0", "--device: expected"},
      {"i r --gpu-memory 7", "unit"},
      {"i r --kernel-ms 0.5", "from 1 to"},
      {"i r -o out.sam", "the output is named without -o"},
      {"i r --kernel-ms nan", "milliseconds"},
      {"i -1 a,b -2 c", "equally many"},
      {"i -1 - -2 -", "standard input"},
      {"i -1 a -2 b --12 c", "only one of"},
      {"i -1 a -2 b -F 20,1", "-F"},
      {"i --interleaved a -f", "exclude -f"},
      {"i r -v 3 -n 2 --strata -a", "--strata needs --best"},
      {"i r --best --strata", "--strata needs -a"},
      {"i r o.bam --refidx", "BAM excludes --refidx"},
      {"i r o.bam --sam-nosq", "header"},
      {"i r --standard-sam --mapq 256", "255"},
      {"i r --resume", "--resume needs --samples"},
      {"i --samples s", "needs --out-dir"},
      {"i r --samples s --out-dir d", "'r'"}};
  for (const auto& refusal : cases) {
    EXPECT_THAT([&] { return command(refusal.first); },
                ThrowsMessage<InputError>(HasSubstr(refusal.second)))
        << refusal.first;
  }
}

TEST(Report, SummaryIsBowties) {
  ReadCounts counts;
  SearchOptions search;
  EXPECT_EQ(summary_text(counts, search),
            "# reads processed: 0\n# reads with at least one alignment: 0 (0.00%)\n"
            "# reads that failed to align: 0 (0.00%)\nNo alignments\n");
  counts = {.reads = 5, .unaligned = 1, .over_limit = 1, .single_alignments = 3};
  EXPECT_EQ(summary_text(counts, search),
            "# reads processed: 5\n# reads with at least one alignment: 4 (80.00%)\n"
            "# reads that failed to align: 1 (20.00%)\n"
            "# reads with alignments suppressed due to -m: 1 (20.00%)\nReported 3 alignments\n");
  counts.paired_alignments = 1;
  search.sample_over_limit = true;
  EXPECT_THAT(summary_text(counts, search),
              HasSubstr("# reads with alignments sampled due to -M: 1 (20.00%)\n"
                        "Reported 1 paired-end alignments and 3 singleton alignments\n"));
}

TEST(Report, EachWarningIsOneLineThatPipelinesPassOver) {
  ReadCounts counts;
  const auto lines = [&](const AlignOptions& options) {
    RunResult result;
    result.warnings = count_warnings(counts, options.search);
    result.warnings.emplace_back("a\nb");
    return result.message_lines(options.quiet);
  };
  counts.cut_short = 7;
  EXPECT_EQ(lines(with("")), "# warning: a b\n");
  EXPECT_THAT(lines(with("-a")), HasSubstr("7 reads, so -a may have missed"));
  counts.too_short = 1;
  EXPECT_THAT(lines(with("")), HasSubstr("unaligned: 1 read\n"));
  EXPECT_EQ(lines(with("-a --quiet")), "");
}

TEST(Report, TimesAreHoursMinutesAndSeconds) {
  RunStats stats;
  stats.index_seconds = 61;
  stats.total_seconds = 3725.9;
  EXPECT_EQ(times_before_summary(stats, with("-v 0")) + times_after_summary(stats),
            "Time loading forward index: 00:01:01\nTime for 0-mismatch search: 01:01:04\n"
            "Time searching: 01:02:05\nOverall time: 01:02:05\n");
}

TEST(Report, NoByteBreaksTheJson) {
  RunStats stats;
  stats.result.warnings = {"\"\n\xff"};
  EXPECT_THAT(stats_json(stats), HasSubstr("\"\\\"\\n\xEF\xBF\xBD\""));
}

}  // namespace
}  // namespace gpualign::bowtie1
