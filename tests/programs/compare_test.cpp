#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <htslib/sam.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <sstream>
#include <thread>

#include "programs/gpualign-compare/command.hpp"
#include "support/scratch_folder.hpp"

namespace gpualign::compare {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kHeader = "@HD\tVN:1.0\tSO:unsorted\n@SQ\tSN:c\tLN:99999\n";

std::string record(const std::string& name, int position, int alignments = 1, int flag = 0,
                   int mapq = 255) {
  return name + "\t" + std::to_string(flag) + "\tc\t" + std::to_string(position) + "\t" +
         std::to_string(mapq) +
         "\t4M\t*\t0\t0\tACGT\tIIII\tXA:i:0\tMD:Z:4\tNM:i:0\tXM:i:" + std::to_string(alignments) +
         "\n";
}

// Reads of one to three records each, in an order that the seed decides.
std::string shuffled_reads(int count, unsigned seed) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(seed));
  std::string text = kHeader;
  for (const int read : order) {
    for (int hit = 0; hit <= read % 3; ++hit) {
      text += record("r" + std::to_string(read), 1 + read + hit, 1 + read % 3);
    }
  }
  return text;
}

auto counts(int identical, int differing, int only_in_a, int only_in_b) {
  return HasSubstr("reads identical: " + std::to_string(identical) + "\nreads differing: " +
                   std::to_string(differing) + "\nreads only in A: " + std::to_string(only_in_a) +
                   "\nreads only in B: " + std::to_string(only_in_b) + "\n");
}

class Compare : public ::testing::Test {
 protected:
  int run(const std::vector<std::string>& arguments) {
    std::vector<const char*> argv = {"gpualign-compare"};
    for (const std::string& argument : arguments) argv.push_back(argument.c_str());
    std::ostringstream out;
    ::testing::internal::CaptureStderr();
    const int status = run_command(static_cast<int>(argv.size()), argv.data(), out);
    errors = ::testing::internal::GetCapturedStderr();
    report = out.str();
    return status;
  }
  int compare(const std::string& first, const std::string& second) {
    return run({folder.write("a", first), folder.write("b", second), "-p", "4"});
  }

  std::string as_gzip(const std::string& text) {
    gzFile file = gzopen(folder.path("gz").c_str(), "wb");
    EXPECT_EQ(gzwrite(file, text.data(), text.size()), text.size());
    EXPECT_EQ(gzclose(file), Z_OK);
    return folder.read("gz");
  }

  std::string as_bam(const std::string& text) {
    htsFile* in = hts_open(folder.write("sam", text).c_str(), "r");
    htsFile* out = hts_open(folder.path("bam").c_str(), "wb");
    sam_hdr_t* header = sam_hdr_read(in);
    bam1_t* alignment = bam_init1();
    EXPECT_EQ(sam_hdr_write(out, header), 0);
    while (sam_read1(in, header, alignment) >= 0) EXPECT_GT(sam_write1(out, header, alignment), 0);
    bam_destroy1(alignment);
    sam_hdr_destroy(header);
    EXPECT_EQ(hts_close(in) | hts_close(out), 0);
    return folder.read("bam");
  }

  testing::ScratchFolder folder;
  std::string report;
  std::string errors;
};

TEST_F(Compare, IgnoresReadOrderAndFileFormat) {
  const std::string first = shuffled_reads(3000, 1);
  const std::string second = shuffled_reads(3000, 2);
  for (const std::string& file : {second, as_gzip(second), as_bam(second)}) {
    EXPECT_EQ(compare(first, file), kAgree) << errors;
    EXPECT_THAT(report, AllOf(counts(3000, 0, 0, 0), HasSubstr("b (records: 6000)"),
                              HasSubstr("The files agree.")));
  }
}

TEST_F(Compare, IgnoresOnlyProgramLinesInHeaders) {
  const std::string header = kHeader;
  EXPECT_EQ(compare(header + "@PG\tID:Bowtie\n", as_bam(header + "@PG\tID:gpualign\n")), kAgree);
  EXPECT_EQ(compare(header, header + "@RG\tID:x\n"), kDiffer);
  EXPECT_THAT(report, HasSubstr("header line that differs:\n  B: @RG\tID:x\n"));
}

TEST_F(Compare, CountsAndShowsEachKindOfDifference) {
  const std::string first = record("same", 1) + record("gone", 2) + record("moved", 3, 2) +
                            record("moved", 4, 2) + record("more", 6);
  const std::string second = record("new", 7) + record("more", 6) + record("more", 8) +
                             record("moved", 3, 2) + record("moved", 5, 2) + record("same", 1);
  EXPECT_EQ(compare(kHeader + first, as_bam(kHeader + second)), kDiffer);
  EXPECT_THAT(report, counts(1, 2, 1, 1));
  EXPECT_THAT(
      report,
      HasSubstr("\nRead gone is only in A (records: 1 in A, 0 in B)\n  A: " + record("gone", 2) +
                "\nRead moved differs (records: 2 in A, 2 in B)\n  A: " + record("moved", 4, 2) +
                "  B: " + record("moved", 5, 2) +
                "\nRead more differs (records: 1 in A, 2 in B)\n  B: " + record("more", 8) +
                "\nRead new is only in B (records: 0 in A, 1 in B)\n  B: " + record("new", 7) +
                "\nThe files differ.\n"));
  EXPECT_EQ(run({folder.path("a"), folder.path("b"), "-n", "1"}), kDiffer);
  EXPECT_THAT(report, AllOf(counts(1, 2, 1, 1), HasSubstr("Read gone"), Not(HasSubstr("moved"))));
}

TEST_F(Compare, SeesAChangeInAnyByte) {
  const std::string original = record("r", 12);
  for (std::size_t at = 0; at + 1 < original.size(); ++at) {
    if (original[at] == '\t') continue;
    std::string changed = original;
    changed[at] = '7';
    EXPECT_EQ(compare(kHeader + original, kHeader + changed), kDiffer) << changed;
  }
}

TEST_F(Compare, TheOrderOfOneReadsAlignmentsCounts) {
  const std::string best = record("r", 1, 2), next = record("r", 2, 2), other = record("o", 3);
  EXPECT_EQ(compare(best + next + other, best + other + next), kAgree);
  EXPECT_EQ(compare(best + next + other, next + best + other), kDiffer);
  EXPECT_THAT(report, AllOf(counts(1, 1, 0, 0), HasSubstr("same records in another order")));
  const std::string left = record("p", 1, 1, 99), right = record("p", 9, 1, 147);
  EXPECT_EQ(compare(left + right, right + left), kDiffer);
}

TEST_F(Compare, ReadsThatShareANameMayComeInAnyOrder) {
  for (const auto& [one, two] : {
           std::pair{record("d", 1), record("d", 2)},
           {record("d", 1, 2) + record("d", 2, 2), record("d", 3)},
           {record("d", 1, 2, 0, 0), record("d", 2, 2, 0, 0)},  // each sampled by -M 1
           {record("d", 1, 1, 99) + record("e", 5, 1, 147),
            record("d", 2, 1, 99) + record("e", 6, 1, 147)},
       }) {
    EXPECT_EQ(compare(one + two, two + one), kAgree) << one << two;
    EXPECT_EQ(
        compare(std::string(one).append(one).append(two), std::string(two).append(two).append(one)),
        kDiffer);
  }
}

TEST_F(Compare, TakesWhatOnlyBowtieWrites) {
  for (const std::string& text :
       {std::string("\t4\t*\t0\t0\t*\t*\t0\t0\t\t\tXM:i:0\n"), record(std::string(2000, 'n'), 1),
        record("@r a", 1, 1, 0, 300), record(">r", 1)}) {
    EXPECT_EQ(compare(text, text), kAgree) << text << errors;
    EXPECT_THAT(report, counts(1, 0, 0, 0));
  }
}

TEST_F(Compare, CountsFromAPipe) {
  ASSERT_EQ(mkfifo(folder.path("pipe").c_str(), 0600), 0);
  const std::jthread writer([&] { folder.write("pipe", record("r", 1)); });
  EXPECT_EQ(run({folder.path("pipe"), folder.write("b", record("r", 2))}), kDiffer);
  EXPECT_THAT(report, AllOf(counts(0, 1, 0, 0), HasSubstr("  B: " + record("r", 2)),
                            HasSubstr("cannot be read twice")));
}

TEST_F(Compare, NeverCallsBrokenFilesEqual) {
  const std::string text = shuffled_reads(3000, 1);
  const std::string bam = as_bam(text);
  const std::string gzip = as_gzip(text);
  std::string corrupt_bam = bam;
  corrupt_bam[bam.size() / 2] ^= 1;
  for (const auto& [file, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "the file is empty"},
           {as_gzip(""), "the file is empty"},
           {"r\t+\tc\t0\tACGT\tIIII\t0\t\n", "-S"},
           {"@r\nACGT\n+\nIIII\n", "SAM"},
           {text + "r\t0\tc", "record 6001 has fewer"},
           {bam.substr(0, bam.size() - 28), "cut short"},
           {corrupt_bam, "corrupt"},
           {gzip.substr(0, gzip.size() / 2), "cut short"},
           {gzip.substr(0, gzip.size() - 1), "cut short"},
       }) {
    EXPECT_EQ(compare(file, file), kCannotCompare) << cause;
    EXPECT_THAT(errors, AllOf(HasSubstr(folder.root()), HasSubstr(cause)));
    EXPECT_EQ(report, "");
  }
}

TEST_F(Compare, BadArguments) {
  const std::string file = folder.write("a", kHeader);
  EXPECT_EQ(run({file}), kCannotCompare);
  EXPECT_EQ(run({"-", "-"}), kCannotCompare);
  EXPECT_EQ(run({file, folder.root()}), kCannotCompare);
  EXPECT_EQ(run({file, folder.path("absent")}), kCannotCompare);
  EXPECT_THAT(errors, HasSubstr("absent: cannot read"));
  EXPECT_EQ(run({file, file, "-p", "0"}), kCannotCompare);
}

}  // namespace
}  // namespace gpualign::compare
