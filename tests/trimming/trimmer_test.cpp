// The expected reads and counts are cutadapt 5.2's.
#include "trimming/trimmer.hpp"

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "support/scratch_folder.hpp"
#include "trimming/adapter_census.hpp"
#include "trimming/report.hpp"

namespace gpualign::trimming {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TrimOptions parse(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) words.emplace_back(take_until(text, ' '));
  return parse_trim_options(words);
}

struct Example {
  const char* options;
  const char* read;  // BASES, BASES/QUALITIES, or two of those with a blank between
  const char* expected;
};

std::string trimmed(std::string_view options_text, std::string_view text, const char* name = "r") {
  const TrimOptions options = parse(options_text);
  const std::string good(text.size(), 'I');
  std::vector<RawRead> reads;
  while (!text.empty()) {
    std::string_view qualities = take_until(text, ' ');
    const std::string_view bases = take_until(qualities, '/');
    reads.push_back({name, bases, (qualities.empty() ? good : qualities).substr(0, bases.size())});
  }
  Trimmer trimmer(options);
  if (!(reads.size() == 1 ? trimmer.trim(reads[0]) : trimmer.trim(reads[0], reads[1]))) {
    return "discarded";
  }
  std::string result;
  for (const RawRead& read : reads) {
    EXPECT_EQ(read.qualities.size(), read.bases.size());
    result.append(&read == reads.data() ? "" : " ").append(read.bases);
  }
  return result;
}

void check(std::initializer_list<Example> examples) {
  for (const auto& [options, read, expected] : examples) {
    EXPECT_EQ(trimmed(options, read), expected) << options << " on " << read;
  }
}

std::string refusal(std::string_view text, bool paired = true, bool has_qualities = true) {
  try {
    check_reads_suit(parse(text), paired, has_qualities);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Trimmer, RemovesThreePrimeAdapters) {
  check({{"-a AGATCGGAAGAGC", "CCTTCCAGATCGGAAGAGCTT", "CCTTCC"},
         {"-a AGATCGGAAGAGC", "CCTTCCagatcggaagagcTT", "CCTTCC"},
         {"-a AGATCGGAAGAGC", "CCTTCCAGATCGTAAGAGCTT", "CCTTCC"},
         {"-a AGATCGGAAGAGC", "CCTTCCAGATCGAAGAGCTT", "CCTTCC"},
         {"-a AGATCGGAAGAGC --no-indels", "CCTTCCAGATCGAAGAGCTT", "CCTTCCAGATCGAAGAGCTT"},
         {"-a AGATCGGAAGAGC", "CCTTCCAGTTCGTAAGAGCTT", "CCTTCCAGTTCGTAAGAGCTT"},
         {"-a AGATCGGAAGAGC -e 2", "CCTTCCAGTTCGTAAGAGCTT", "CCTTCC"},
         {"-a AGATCGGAAGAGC", "CCTTCCAGA", "CCTTCC"},
         {"-a AGATCGGAAGAGC", "CCTTCCAG", "CCTTCCAG"},
         {"-O 1 -a AGATCGGAAGAGC", "CCTTCCA", "CCTTCC"},
         {"-a AGATCGGAAGAGC", "CCAGATCGTAAGAGCTTTTAGATCGGAAGAGC", "CC"},
         {"-a AGATCG;rightmost", "CCAGATCGTTAGATCGTT", "CCAGATCGTT"},
         {"-a AGATCG$", "CCAGATCGTTAGATCG", "CCAGATCGTT"},
         {"-a AGATCG$", "CCAGATCGTTAGAT", "CCAGATCGTTAGAT"},
         {"-a AGATCGX", "CCAGATCGTTAGAT", "CCAGATCGTT"}});
}

TEST(Trimmer, RemovesOtherKindsOfAdapter) {
  check({{"-g ACGGTC", "TTACGGTCAAACGGTCTT", "AAACGGTCTT"},
         {"-g ACGGTC", "GTCAATT", "AATT"},
         {"-g ^ACGGTC", "TACGGTCAA", "TACGGTCAA"},
         {"-g ^ACGGTC;e=1", "TACGGTCAA", "AA"},
         {"-g ^ACGGTC;e=1;noindels", "ACTGTCAA", "AA"},
         {"-b ACGGTC", "GTCAATTAA", "AATTAA"},
         {"-b ACGGTC", "TTACGGTCAA", "TT"},
         {"-a ACGG...TTGA", "CACGGCCCTTGAC", "CCC"},
         {"-a ACGG...TTGA", "CCCTTGAC", "CCC"},
         {"-g ACGG...TTGA", "CCCTTGAC", "CCCTTGAC"},
         {"-a CCCC -a GGTTGG", "ATCCCCATGGTTGGAT", "ATCCCCAT"},
         {"-a CCCC -a GGTTGG -n 2", "ATCCCCATGGTTGGAT", "AT"}});
}

TEST(Trimmer, KnowsWildcards) {
  check({{"-a GGN{2}RC", "TTGGNTACTT", "TT"},
         {"-a GGN{2}RC -N", "TTGGNTACTT", "TTGGNTACTT"},
         {"-a gguuac", "TTGGTTACTT", "TT"},
         {"-a GGTTAC", "TTGGNTACTT", "TTGGNTACTT"},
         {"-a GGTTAC --match-read-wildcards", "TTGGNTACTT", "TT"}});
}

TEST(Trimmer, CutsInCutadaptsOrder) {
  check({{"-u 2 --cut=-3", "AACCGGTTT", "CCGG"},
         {"-u 20", "AACC", ""},
         {"-q 20", "AACCGGTT/IIII#5+#", "AACC"},
         {"-q 20,20", "AACCGGTT/##IIIII#", "CCGGT"},
         {"-q 20 --quality-base 64", "AACC/hhBB", "AA"},
         {"--nextseq-trim 20", "AACCGGGG", "AACC"},
         {"--poly-a", "CCGTAAAAACAAAA TTTTGCAAAA", "CCGT GCAAAA"},
         {"--poly-a", "CCGTAA", "CCGTAA"},
         {"-l -3", "AACCGT", "CGT"},
         {"--trim-n", "NNANCnN", "ANCn"},
         {"--trim-n -l 4 -a GGTTGG -u 1", "TNACNCGGTTGG", "AC"},
         {"-q 20 -Q 0 -U 1 -l 3", "ACGT/II## ACGTA/II###", "AC CGT"}});
}

TEST(Trimmer, FiltersReadsAndPairs) {
  check({{"-m 4", "ACG", "discarded"},
         {"-m 3 -M 3", "ACG", "ACG"},
         {"-M 2", "ACG", "discarded"},
         {"--max-n 1", "ANnT", "discarded"},
         {"--max-n 0.5", "ANnT", "ANnT"},
         {"-a GGTT --discard", "ACGGTT", "discarded"},
         {"-a GGTT --trimmed-only", "ACAC", "discarded"},
         {"-m 3", "ACG AC", "discarded"},
         {"-m 3 --pair-filter both", "ACG AC", "ACG AC"},
         {"-m 3 --pair-filter first", "AC ACG", "discarded"},
         {"-m :3 --pair-filter first", "ACG AC", "discarded"},
         {"-m 3:", "ACG AC", "ACG AC"},
         {"-a GGTT --discard-untrimmed", "ACGGTT ACAC", "AC ACAC"},
         {"-a GGTT -A GGTT --discard-untrimmed", "ACGGTT ACAC", "discarded"}});
  EXPECT_EQ(trimmed("--discard-casava", "AC", "r 1:Y:0"), "discarded");
  EXPECT_EQ(trimmed("--discard-casava", "AC", "r:Y: 1:N:0"), "AC");
}

TEST(TrimOptions, NameWhatTheyRefuse) {
  for (const auto& [text, part] : std::initializer_list<std::pair<const char*, const char*>>{
           {"-a ACGT -o out.fq", "-o is not supported"},
           {"--rename x", "--rename is not supported"},
           {"--action mask", "'mask' is not supported"},
           {"-a ACGT reads.fq", "'reads.fq' is not an option"},
           {"-a ACZT", "'Z' is not an IUPAC code"},
           {"-a ACGT;speed=2", "'speed=2' is not supported"},
           {"-a ^ACGT", "a 3' adapter is written"},
           {"-a ACGT$;o=3", "no minimum overlap"},
           {"-a ACGT -e 4", "match everything"},
           {"-a A{10000}C", "at most 10000 letters"},
           {"-g ^ACGT -g ^TTGA", "--no-index"},
           {"-u 1 -u 2", "cut twice"},
           {"--discard --trimmed-only", "exclude each other"},
           {"-a file:/nowhere/a.fa", "/nowhere/a.fa"},
           {"-j 8 --quiet --mini 5 --action=trim", "accepted"}}) {
    EXPECT_THAT(refusal(text), HasSubstr(part));
  }
  EXPECT_THAT(refusal("-A ACGT", false), HasSubstr("-A is for pairs"));
  EXPECT_THAT(refusal("-q 20", true, false), HasSubstr("need qualities"));
}

TEST(TrimOptions, ReadAdaptersFromFilesAsPeopleSaveThem) {
  const testing::ScratchFolder folder;
  const std::string path =
      folder.write("a.fa", "\xEF\xBB\xBF# kit\r\n>one x\r\nggtt\r\ngg \r\n\r\n>two\r\nCCCC;e=0");
  const TrimOptions options =
      parse("-a file$:" + folder.write("b.fa", ">b\nAAC") + " -A file:" + path + ";e=0.2");
  EXPECT_THAT(options.files, ElementsAre(folder.path("b.fa"), path));
  EXPECT_EQ(options.mates[0].adapters.at(0).first.placement, Placement::kAnchored);
  const std::vector<Adapter>& adapters = options.mates[1].adapters;
  ASSERT_EQ(adapters.size(), 2U);
  EXPECT_EQ(adapters[0].name, "one");
  EXPECT_EQ(adapters[0].first.sequence, "GGTTGG");
  EXPECT_EQ(adapters[0].first.error_rate, 0.2);
  EXPECT_EQ(adapters[1].first.error_rate, 0);
  EXPECT_THAT(refusal("-a file:" + folder.write("c.fa", "ACGT\n")), HasSubstr("not FASTA"));
  EXPECT_THAT(refusal("-a file:" + folder.write("d.fa", ">d\nAC-T\n")), HasSubstr("record 1 (d)"));
}

TEST(TrimReport, AddsUpThreads) {
  const TrimOptions options = parse("-a AGATCGGAAGAGC -m 3");
  TrimStatistics sum;
  for (const char* bases : {"CCTTAGATCGGAAGAGC", "CCAGATCGTAAGAGC", "CCTTAGA", "CCTT"}) {
    Trimmer trimmer(options);
    RawRead read{"r", bases, ""};
    EXPECT_EQ(trimmer.trim(read), bases[2] == 'T');
    sum += trimmer.statistics();
  }
  const std::string report = json_report(options, sum, std::vector<std::string>{"a\"b.fq"});
  for (const char* part :
       {R"("tag": "Cutadapt report")", R"("path1": "a\u0022b.fq")", R"("too_short": 1,)",
        R"("too_long": null)", R"("output": 3,)", R"("read1_with_adapter": 3,)",
        R"("input_read1": 43,)", R"("output_read1": 12,)", R"("five_prime_end": null)",
        R"({"len": 3, "expect": 0.1, "counts": [1]})",
        R"({"len": 13, "expect": 0.0, "counts": [1, 1]})"}) {
    EXPECT_THAT(report, HasSubstr(part));
  }
  EXPECT_EQ(summary(sum, false), "Trimming kept 3 of 4 reads (75.00%); 75.00% had an adapter.");
}

TEST(AdapterCensus, ChoosesTheCommonestAdapter) {
  AdapterCensus census;
  census.add("CCTGGAATTCTCG");
  EXPECT_EQ(census.choose(false, std::nullopt).sentence,
            "--trim auto found no known adapter in the first 1 reads and assumes Illumina's, so it "
            "acts as --trim \"-O 1 -a AGATCGGAAGAGC -m 20\"");
  census.add("CCTGGAATTCTCGGTGGAATTCTCGG");
  EXPECT_THAT(census.choose(true, 64).words,
              ElementsAre("-q", "20", "--quality-base", "64", "-O", "1", "-a", "TGGAATTCTCGG", "-A",
                          "GATCGTCGGACT", "-m", "18"));
  AdapterCensus other;
  other.add("CTGTCTCTTATAC");
  census += other;
  EXPECT_EQ(census.choose(false, 33).sentence,
            "--trim auto found the Nextera adapter in 1 of the first 3 reads, so it acts as --trim "
            "\"-q 20 -O 1 -a CTGTCTCTTATA -m 20\"");
}

}  // namespace
}  // namespace gpualign::trimming
