#include <gmock/gmock.h>

#include <string>

#include "index/fasta/describe.hpp"

namespace gpualign::fasta {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using namespace std::string_literals;

// Also checks that no way of slicing the file changes the result.
std::string parse(const std::string& file, bool gaps_to_a = false) {
  ParseOptions options;
  options.gaps_to_a = gaps_to_a;
  std::string whole = testing::describe_fasta(file, options);
  for (options.slice_bytes = 3; options.slice_bytes <= file.size(); ++options.slice_bytes) {
    options.threads = 1 + options.slice_bytes % 3;
    EXPECT_EQ(testing::describe_fasta(file, options), whole) << options.slice_bytes;
  }
  return whole;
}

TEST(Fasta, SplitsSequencesAtGaps) {
  EXPECT_EQ(parse(">s1 demo\nNNGATT\nNACA\n>s2\ncatRY-\n"),
            "s1 demo=10 s2=6 *(2,4) (1,3) *(0,3) (3,0) 0:2@0 0:7@4 1:0@7 GATTACACAT");
}

TEST(Fasta, PacksRunsLongerThanAWord) {
  const std::string bases =
      "TTGACCAGTAGGCATCGATCAGGGACTTTACGATCAGCAGGCATTTAGCGAGCTATCAGGACTTAGCAGT";
  EXPECT_THAT(parse(">a\nG\n" + bases + "N" + bases + "\n"), EndsWith(" G" + bases + bases));
}

TEST(Fasta, ReadsEveryWayOfSavingAFileAlike) {
  const std::string plain = parse(">a b\nACGT\nTT\n>c\nGG\n");
  EXPECT_EQ(plain, "a b=6 c=2 *(0,6) *(0,2) 0:0@0 1:0@6 ACGTTTGG");
  for (const char* file : {"\xef\xbb\xbf>a b\r\nACGT\r\nTT\r\n>c\r\nGG\r\n",
                           ">a b\rACGT\rTT\r>c\rGG", "\n \n>a b\n\nac gu\t\n\nUu>c\nGG\n\n"}) {
    EXPECT_EQ(parse(file), plain) << file;
  }
}

TEST(Fasta, KeepsHeadersWholeAndNumbersEmptyOnes) {
  EXPECT_THAT(parse(">>a>b\tc \nA\n>\nC\n"), ::testing::StartsWith(">a>b\tc =1 1=1 "));
}

TEST(Fasta, DropsRecordsWithoutBasesAndKeepsTheirNeighboursNames) {
  EXPECT_EQ(
      parse(">e\n>g\nNN\n>b\nAC\n>f\n"),
      "b=2 (2,0) *(0,2) 0:0@0 AC"
      " | records dropped for having no sequence: 2; the first is 'e' (f.fa, line 1)"
      " | records dropped for having only ambiguous bases: 1; the first is 'g' (f.fa, line 2)");
}

TEST(Fasta, WarnsOfNamesThatAlignmentsCannotTellApart) {
  EXPECT_THAT(parse(">a 1\nA\n>b\nC\n>a 2\nG\n"), EndsWith("an earlier one: 1; the first is 'a'"));
}

TEST(Fasta, WarnsOfABlankBeforeTheName) {
  EXPECT_THAT(parse("> a\nA\n>b\nC\n>\tc\nG\n"),
              EndsWith("align with --fullref): 2; the first is ' a' (f.fa, line 1)"));
}

TEST(Fasta, RefusesAnEndlessHeaderWithoutReadingOn) {
  struct Endless final : ByteSource {
    std::size_t read(std::span<char> bytes) override {
      if (total > std::uint64_t{16} << 20) return 0;
      std::ranges::fill(bytes, '>');
      total += bytes.size();
      return bytes.size();
    }
    [[nodiscard]] std::uint64_t stored_bytes_read() const override { return total; }
    std::uint64_t total = 0;
  } source;
  EXPECT_THAT([&] { Parser({}).add_file("f.fa", source); },
              ::testing::ThrowsMessage<InputError>(HasSubstr("line 1: the header is longer")));
  EXPECT_LE(source.total, 8U << 20);
}

TEST(Fasta, TurnsGapsToAOnlyAfterTheFirstBase) {
  EXPECT_EQ(parse(">a\nNNCNNGN", true), "a=7 *(2,5) 0:2@0 CAAGA");
}

TEST(Fasta, LosesALoneLastGapAsBowtieDoesButSaysSo) {
  EXPECT_THAT(parse(">a\nACN"), ::testing::StartsWith("a=2 *(0,2) 0:0@0 AC | f.fa ends in one"));
  EXPECT_EQ(parse(">a\nACNN"), "a=4 *(0,2) (2,0) 0:0@0 AC");
}

TEST(Fasta, RefusesFaultsByFileAndLine) {
  for (const auto& [file, message] : std::vector<std::pair<std::string, std::string>>{
           {">a x\nAC\n\nG*T\n", "f.fa, line 4: sequence 'a' holds '*'"},
           {">a\nAC\n>b\nMEL\n", "f.fa, line 4: sequence 'b' holds 'E'"},
           {">a\r\nAC\r\n;note\r\n", "line 3: sequence 'a' holds ';', which is no base"},
           {">a\x1b[2J\nA*\n", "sequence 'a?[2J' holds"},
           {">a\nA.C\n", "replace it with N if it stands for a base, or else delete it"},
           {">a\nMEL\n", "proteins cannot be indexed"},
           {"ACGT\n", "needs a line such as '>name'"},
           {">a\nAC\n#note\n", "remove comment lines"},
           {">a\nAC\0\0\n"s, "line 2: sequence 'a' holds byte 0"},
           {">a\nAC\n>b\0c\nAC\n"s, "line 3: the header holds a NUL byte"},
           {"\nACGT\n>a\nAC\n", "line 2: not FASTA: it starts with 'A'"},
           {"@r\nACGT\n+\nIIII\n", "it looks like FASTQ"},
           {"\xff\xfe>\0a\0"s, "this is UTF-16 text"},
           {"\x43\x27\x41\x1a", "turn it into FASTA with `twoBitToFa`"},
           {"<!DOCTYPE html>\n", "this is a web page"},
           {"", "nothing to index"},
           {">a\nNNN\n", "nothing to index"}}) {
    EXPECT_THAT(parse(file),
                ::testing::AllOf(::testing::StartsWith("error: f.fa"), HasSubstr(message)));
  }
}

TEST(Fasta, DoesNotLetARecordRunOnIntoTheNextFile) {
  Parser parser({});
  parser.add_text("one.fa", ">a\nAC\n");
  EXPECT_THAT([&] { parser.add_text("two.fa", "GT\n"); },
              ::testing::ThrowsMessage<InputError>(HasSubstr("two.fa, line 1: not FASTA")));
}

}  // namespace
}  // namespace gpualign::fasta
