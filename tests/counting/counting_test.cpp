// The expected tables and counts are those that featureCounts 2.0.3 gives.
#include <gmock/gmock.h>

#include <sstream>

#include "base/error.hpp"
#include "counting/counter.hpp"
#include "support/scratch_folder.hpp"

namespace gpualign::counting {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// Positions count from 1. The mate lies on the same reference.
struct Record {
  std::string name;
  std::uint16_t flags;
  std::int32_t position;
  std::int32_t mate_position = 0;
  std::string cigar = "20M";
  char hits = 0;
  std::int32_t reference = 0;
};

std::string encode(const std::vector<Record>& records) {
  std::string run;
  for (const Record& record : records) {
    std::string bytes = std::string(bam::kNameAt, 0) + record.name + '\0';
    std::istringstream cigar(record.cigar);
    char letter = 0;
    for (std::uint32_t length = 0; cigar >> length >> letter; ++bytes[bam::kCigarLengthAt]) {
      bytes.resize(bytes.size() + 4);
      bam::store<std::uint32_t>(&bytes[bytes.size() - 4],
                                length << 4 | std::string_view("MIDNS").find(letter));
    }
    if (record.hits != 0) bytes += std::string("NHC") + record.hits;
    bam::store<std::uint32_t>(bytes.data(), bytes.size() - 4);
    bam::store(&bytes[bam::kReferenceAt], record.reference);
    bam::store(&bytes[bam::kMateReferenceAt], record.reference);
    bam::store(&bytes[bam::kPositionAt], record.position - 1);
    bam::store(&bytes[bam::kMatePositionAt], record.mate_position - 1);
    bam::store(&bytes[bam::kFlagsAt], record.flags);
    bytes[bam::kNameLengthAt] = static_cast<char>(record.name.size() + 1);
    bytes[bam::kMapqAt] = 30;
    run += bytes;
  }
  return run;
}

class Counting : public ::testing::Test {
 protected:
  static constexpr const char* kThreeGenes =
      "A\tchr1\t100\t199\t+\nB\tchr1\t200\t299\t+\nC\tchr1\t300\t399\t-\n";

  CountTable table(const std::string& options, std::string_view annotation = kThreeGenes) {
    std::vector<std::string> words{"-F", "SAF", "-a", folder_.write("genes", annotation)};
    std::istringstream text(options);
    for (std::string word; text >> word;) words.push_back(word);
    return {references_, parse_feature_options(words), 1};
  }

  static SampleCounts count(const CountTable& table, const std::vector<Record>& records) {
    Counter counter(table, {});
    counter.add(encode(records), 0);
    return counter.finish();
  }

  // The rows' counts, and then every status that occurs.
  std::string outcome(const std::string& options, const std::vector<Record>& records) {
    const CountTable genes = table(options);
    const std::vector<Column> columns{{"x", count(genes, records)}};
    std::string result;
    std::istringstream rows(genes.table_text(columns));
    for (std::string row; std::getline(rows, row);) {
      if (row[1] == '\t') result += row.substr(row.rfind('\t') + 1) + ' ';
    }
    std::istringstream summary(CountTable::summary_text(columns));
    for (std::string name, reads; summary >> name >> reads;) {
      if (reads != "0" && reads != "x") result += name.substr(name.find('_') + 1);
    }
    return result;
  }

  std::string rows_of(const std::string& options, std::string_view annotation) {
    const std::string text = table(options, annotation).table_text({});
    return text.substr(text.find("Length\n") + 7);
  }

  testing::ScratchFolder folder_;
  std::vector<std::string> references_{"chr1 TP53 and more", "chr2", "chr3"};
};

TEST_F(Counting, ByReferenceHasMagecksLayout) {
  const CountTable guides(references_);
  const std::vector<Column> columns{
      {"day\t0", count(guides, {{"a", 0, 1}, {"b", 16, 1}, {"c", 4, 1}})},
      {"day7", count(guides, {{"a", 0, 1, 0, "20M", 0, 2}})}};
  EXPECT_EQ(guides.table_text(columns),
            "sgRNA\tGene\tday 0\tday7\nchr1\tTP53\t2\t0\nchr2\tchr2\t0\t0\nchr3\tchr3\t0\t1\n");
  EXPECT_THAT(CountTable::summary_text(columns),
              HasSubstr("Assigned\t2\t1\nUnassigned_Unmapped\t1\t0\n"));
}

TEST_F(Counting, AssignsSingleReads) {
  const Record across{"r", 0, 185};
  EXPECT_EQ(outcome("", {{"r", 0, 81}}), "1 0 0 Assigned");
  EXPECT_EQ(outcome("", {{"r", 0, 80}}), "0 0 0 NoFeatures");
  EXPECT_EQ(outcome("", {across}), "0 0 0 Ambiguity");
  EXPECT_EQ(outcome("-O", {across}), "1 1 0 Assigned");
  EXPECT_EQ(outcome("--largestOverlap", {across}), "1 0 0 Assigned");
  EXPECT_EQ(outcome("--minOverlap 15", {across}), "1 0 0 Assigned");
  EXPECT_EQ(outcome("--minOverlap 16", {across}), "0 0 0 Overlapping_Length");
  EXPECT_EQ(outcome("-O", {{"r", 0, 190, 0, "9S10M100D5M"}}), "1 0 1 Assigned");
  EXPECT_EQ(outcome("-s 1", {{"r", 0, 290}}), "0 1 0 Assigned");
  EXPECT_EQ(outcome("-s 2", {{"r", 0, 290}}), "0 0 1 Assigned");
  EXPECT_EQ(outcome("-Q 31", {across}), "0 0 0 MappingQuality");
  EXPECT_EQ(outcome("--primary", {{"r", 256, 100}}), "0 0 0 Secondary");
  EXPECT_EQ(outcome("--ignoreDup", {{"r", 1024, 100}}), "0 0 0 Duplicate");
  const Record one_of_three{"r", 0, 185, 0, "20M", 3};
  EXPECT_EQ(outcome("", {one_of_three}), "0 0 0 MultiMapping");
  EXPECT_EQ(outcome("-M -O --fraction", {one_of_three}), "0.17 0.17 0 Assigned");
}

TEST_F(Counting, AssignsPairs) {
  const std::string pairs = "-p --countReadPairs ";
  const std::vector<Record> both_in_b{{"r/1", 99, 185, 250}, {"r/2", 147, 250, 185}};
  EXPECT_EQ(outcome(pairs, both_in_b), "0 1 0 Assigned");
  EXPECT_EQ(outcome("-p -O -s 1", both_in_b), "1 2 0 Assigned");
  EXPECT_EQ(outcome(pairs + "-C", {{"r", 65, 100, 150}, {"r", 129, 150, 100}}), "0 0 0 Chimera");
  const std::vector<Record> lone{{"r", 73, 100, 100}, {"r", 133, 100, 100, ""}};
  EXPECT_EQ(outcome(pairs, lone), "1 0 0 Assigned");
  EXPECT_EQ(outcome(pairs + "-B", lone), "0 0 0 Singleton");
  EXPECT_EQ(outcome(pairs + "-B", {{"orphan", 147, 250, 185}}), "0 1 0 Assigned");
}

TEST_F(Counting, MatesShareNoBasesAcrossReferences) {
  const CountTable gene =
      table("-p --countReadPairs --minOverlap 40", "A\tchr1\t1\t99\t+\nA\tchr2\t1\t99\t+\n");
  std::string first = encode({{"r", 97, 1, 1}});
  std::string second = encode({{"r", 145, 1, 1, "20M", 0, 1}});
  bam::store(&first[bam::kMateReferenceAt], 1);
  bam::store(&second[bam::kMateReferenceAt], 0);
  Counter counter(gene, {});
  counter.add(first + second, 0);
  EXPECT_THAT(counter.finish().rows, ElementsAre(1 << 16));
}

TEST_F(Counting, MatesMeetHoweverTheRunsAreCutOrderedAndSpilled) {
  const CountTable genes = table("-p --countReadPairs -O");
  std::vector<Record> records;
  for (int i = 0; i < 600; ++i) {
    const std::string name = "r" + std::to_string(i);
    records.push_back({name, 99, 100 + i % 50, 300 + i % 7});
    if (i % 6 != 0) records.push_back({name, 147, 300 + i % 7, 100 + i % 50});
  }
  std::ranges::stable_sort(records, {}, &Record::position);
  for (const std::size_t run_size : {1, 37, 2000}) {
    for (const std::size_t memory : {0, 1 << 26}) {
      Counter counter(genes, {true, folder_.root(), memory});
      for (std::size_t run = records.size() / run_size + 1; run-- > 0;) {
        const std::size_t end = std::min(records.size(), (run + 1) * run_size);
        counter.add(encode({records.begin() + run * run_size, records.begin() + end}), run);
      }
      const SampleCounts counts = counter.finish();
      EXPECT_THAT(counts.rows, ElementsAre(600 << 16, 0, 500 << 16));
      EXPECT_EQ(counts.statuses[0], 600U);
    }
  }
}

TEST_F(Counting, ListsAGenesFeaturesByChromosomeStrandAndStart) {
  EXPECT_EQ(rows_of("",
                    "a\tz\t500\t600\t+\na\t1\t90\t200\t-\na\t1\t90\t150\t+\na\t1\t80\t85\t-\n"
                    "a\t1\t90\t150\t-\n"),
            "a\tz;1;1;1;1\t500;80;90;90;90\t600;85;200;150;150\t+;-;-;-;+\t279\n");
}

TEST_F(Counting, ReadsAnnotationsAsPeopleSaveThem) {
  const std::string row = "a;b\tchr1\t5\t9\t-\t5\n";
  EXPECT_EQ(
      rows_of("", "\xEF\xBB\xBFgeneid\tchr\tstart\tend\tstrand\r\n\r\n\"a;b\"\tchr1 \t5\t9\t-"),
      row);
  const std::string exon = "chr1\t.\texon\t5\t9\t.\t-\t.\t";
  EXPECT_EQ(rows_of("-F GTF", "#!x\n" + exon + "old_gene_id \"c\"; gene_id \"a;b\";\n"), row);
  EXPECT_EQ(rows_of("-F GFF -g ID", exon + "x=1;ID=a\n##FASTA\n>chr1\nACGT\n"),
            "a" + row.substr(3));
}

TEST_F(Counting, MatchesChromosomesWithoutTheirPrefixAndWarnsOfNoMatch) {
  EXPECT_THAT(count(table("", "A\t1\t1\t9\t+\n"), {{"r", 0, 1}}).rows, ElementsAre(1 << 16));
  EXPECT_EQ(table("").warning(), "");
  EXPECT_THAT(table("", "A\tNC_1\t1\t9\t+\n").warning(), HasSubstr("like 'NC_1'"));
}

TEST_F(Counting, NamesWhatIsWrong) {
  const auto expect_error = [&](const char* options, const char* annotation, const char* message) {
    EXPECT_THAT([&] { table(options, annotation); }, ThrowsMessage<InputError>(HasSubstr(message)));
  };
  expect_error("--fracOverlap 0.5", kThreeGenes, "--fracOverlap is not supported");
  expect_error("-s 3", kThreeGenes, "-s");
  expect_error("in.bam", kThreeGenes, "'in.bam' is not an option");
  expect_error("", "#\nA,chr1,1,9,+\n", "genes: line 2: SAF needs 5 columns with tabs");
  expect_error("", "A\tchr1\t1e+05\t200000\t+\n", "the start is '1e+05'");
  expect_error("", "Chr\tGeneID\tStart\tEnd\tStrand\n", "in that order");
  expect_error("", "A\tchr1\t9\t1\t+\n", "the end, 1, lies before the start, 9");
  expect_error("-F GTF", "1\t.\tgene\t1\t9\t.\t+\t.\tID=a\n", "no feature has the type 'exon'");
  expect_error("-F GTF", "1\t.\texon\t1\t9\t.\t+\t.\tID=a\n", "no attribute 'gene_id' in 'ID=a'");
  EXPECT_THROW(table("-p").check_pairing(false), InputError);
  EXPECT_THROW(table("").check_pairing(true), InputError);
}

TEST_F(Counting, RestoresOnlyWholeCountsOfTheSameTable) {
  const CountTable genes = table("");
  const SampleCounts counts = count(genes, {{"r", 0, 100}, {"s", 4, 0}});
  std::string stored = genes.store(counts);
  EXPECT_THAT(stored, HasSubstr("\n1 1 0 0 0 0 0 0 0 0 0 0 0 0\n65536 0 0\n"));
  EXPECT_EQ(genes.restore(stored), counts);
  EXPECT_FALSE(table("-O").restore(stored));
  EXPECT_FALSE(CountTable(references_).restore(stored));
  EXPECT_FALSE(genes.restore(stored.substr(0, stored.size() - 1)));
  EXPECT_FALSE(genes.restore(stored.replace(stored.find("65536"), 1, "7")));
}

}  // namespace
}  // namespace gpualign::counting
