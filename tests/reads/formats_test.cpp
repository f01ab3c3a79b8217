// What each format accepts and refuses. Where Bowtie reads the input too, it gives these values.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "reads/drain.hpp"
#include "support/scratch_folder.hpp"

namespace gpualign::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using namespace std::string_literals;
using Reads = std::vector<std::string>;

class Formats : public ::testing::Test {
 protected:
  Drained read(std::string_view text) {
    options.reads = {folder.write("in", text)};
    return drain(options);
  }
  Reads reads(std::string_view text) {
    const Drained all = read(text);
    EXPECT_EQ(all.error, "") << text.substr(0, 200);
    return all.reads;
  }
  // Without the folder's name.
  std::string error(std::string_view text) {
    const std::string message = read(text).error;
    return message.starts_with(folder.root()) ? message.substr(folder.root().size() + 1) : message;
  }

  ScratchFolder folder;
  InputOptions options;
};

TEST_F(Formats, FastqAsPeopleSaveItGivesTheCleanResult) {
  const Reads clean = {"a x|ACGTT|@+III", "b|GGNTA|+@ABC"};
  for (const char* text : {
           "@a x\nACGTT\n+\n@+III\n@b\nGGNTA\n+b\n+@ABC\n",
           "@a x\nACGTT\n+\n@+III\n@b\nGGNTA\n+\n+@ABC",
           "@a x\r\nACGTT\r\n+\r\n@+III\r\n@b\r\nGGNTA\r\n+\r\n+@ABC\r\n",
           "@a x\r\nACGTT\r\n+\r\n@+III\r\n@b\r\nGGNTA\r\n+\r\n+@ABC",
           "@a x\rACGTT\r+\r@+III\r@b\rGGNTA\r+\r+@ABC\r",
           "\xEF\xBB\xBF@a x\nACGTT\n+\n@+III\n@b\nGGNTA\n+\n+@ABC\n",
           "\n\n@a x\nACGTT\n+\n@+III\n\n \n@b\nGGNTA\n+\n+@ABC\n\n\n\n",
           "@a x\nacguU\n+\n@+III\n@b\nGG.TA \n+\n+@ABC\n",
           "@a x\nAC\nGTT\n+\n@\n+III\n@b\nGGrTA\n+\n+\n@A\nBC\n",
       }) {
    EXPECT_EQ(reads(text), clean) << text;
  }
}

TEST_F(Formats, EmptyFastqRecordsAreReads) {
  EXPECT_EQ(reads("@a\n\n+\n\n@\nAC\n+\nII\n@c\n\n+\n"), (Reads{"a||", "1|AC|II", "c||"}));
}

TEST_F(Formats, RecordsKeepTheirOriginalBytes) {
  options.trim5 = 1;
  options.quality_scale = QualityScale::kPhred64;
  EXPECT_EQ(read("\n@a\r\nacgu\r\n+a\r\nhhhh\r\n\n@b\nAC\n+\nhh").records,
            "@a\r\nacgu\r\n+a\r\nhhhh\r\n@b\nAC\n+\nhh\n");
  options.format = ReadFormat::kFasta;
  EXPECT_EQ(read("\n>a\nac\ngt\n\n>b\nAC").records, ">a\nac\ngt\n\n>b\nAC\n");
  options.format = ReadFormat::kRaw;
  EXPECT_EQ(read("ac\r\n\r\ngt").records, "ac\r\ngt\n");
}

TEST_F(Formats, FastqFaultsNameFileRecordAndCause) {
  const std::string good = "@a\nAC\n+\nII\n";
  const std::string next = "@c\nACGT\n+\nIIII\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"b\nAC\n+\nII\n", "in: record 2: it starts with 'b', not with '@'"},
           {"@b", "in: record 2 (b): the file ends before its '+' line"},
           {"@b\nAC", "in: record 2 (b): the file ends before its '+' line"},
           {"@b\nAC\n+", "in: record 2 (b): it has 2 bases but 0 qualities"},
           {"@b\nAC\n+\nI", "in: record 2 (b): it has 2 bases but 1 quality"},
           {"@b\nACGT\n+\nII\n" + next, "in: record 2 (b): it has 4 bases but 2 qualities"},
           {"@b\nACGTA\n+\nII\n" + next, "in: record 2 (b): it has 5 bases but 2 qualities"},
           {"@b\nAC\n+\nIII\n", "in: record 2 (b): it has 2 bases but 3 qualities"},
           {"@b\nAC\nII\n" + next, "in: record 2 (b): no '+' line follows the sequence"},
           {"@b\nA-C\n+\nIII\n",
            "in: record 2 (b): it has 2 bases but 3 qualities; '-' is not a base"},
           {"@b\nACG\n+\nI I\n", "in: record 2 (b): the qualities hold a blank"},
           {"@b\x1B\nAC\n+\nI\x80\n", "in: record 2 (b?): the qualities hold byte 128"},
           {"@b\nA\0C\n+\nII\n"s, "in: record 2 (b): the sequence holds byte 0"},
       }) {
    EXPECT_EQ(error(good + text), message);
  }
}

TEST_F(Formats, EveryPositionOfALongReadIsChecked) {
  for (std::size_t length : {1, 15, 16, 17, 32, 35}) {
    for (std::size_t at = 0; at < length; ++at) {
      const auto with = [&](char all, char one) {
        return std::string(length, all).replace(at, 1, 1, one);
      };
      EXPECT_EQ(reads("@r\n" + with('A', 'y') + "\n+\n" + with('I', '!')),
                Reads{"r|" + with('A', 'N') + "|" + with('I', '!')});
      EXPECT_THAT(error("@r\n" + with('A', 'C') + "\n+\n" + with('I', '\t')), HasSubstr("a tab"));
    }
  }
}

TEST_F(Formats, QualityEncodings) {
  options.quality_scale = QualityScale::kPhred64;
  EXPECT_EQ(reads("@a\nACG\n+\n@h\x7F\n"), Reads{"a|ACG|!I`"});
  EXPECT_THAT(error("@a\nAC\n+\nh5\n"), HasSubstr("leave out --phred64-quals"));

  options.quality_scale = QualityScale::kSolexa;
  const std::string bases(23, 'A');
  EXPECT_EQ(reads("@a\n" + bases + "\n+\n!6789:;<=>?@ABCDEFGHIJh\n"),
            Reads{"a|" + bases + "|!!\"\"\"\"\"\"##$$%%&&'()*++I"});

  options.integer_qualities = true;
  EXPECT_EQ(reads("@a\nACG\n+\n-5 0 40\n"), Reads{"a|ACG|\"$I"});
  options.quality_scale = QualityScale::kPhred33;
  options.trim3 = 1;
  EXPECT_EQ(reads("@a\nACGTA\n+\n0 5  93 100 7 \n"), Reads{"a|ACGT|!&~~"});
  EXPECT_THAT(error("@a\nACG\n+\n1 2\n"), HasSubstr("3 bases but 2 qualities"));
  EXPECT_THAT(error("@a\nA\n+\n-5\n"), HasSubstr("--solexa-quals"));
  EXPECT_THAT(error("@a\nA\n+\nI\n"), HasSubstr("not a number"));
  options.integer_qualities = false;
  EXPECT_THAT(error("@a\nAC\n+\n40 40\n"), HasSubstr("add --integer-quals"));
}

TEST_F(Formats, WarnsOfOldEncodingsAndEmptyFiles) {
  EXPECT_THAT(read("@a\nACG\n+\nBah\n").warnings, ElementsAre(HasSubstr("--phred64-quals")));
  EXPECT_THAT(read("@a\nACG\n+\n;ah\n").warnings, ElementsAre(HasSubstr("--solexa-quals")));
  EXPECT_THAT(read("@a\nACG\n+\nFIJ\n").warnings, IsEmpty());
  EXPECT_THAT(read("@a\nACG\n+\n#ah\n").warnings, IsEmpty());
  EXPECT_THAT(read("@a\nACG\n+\n~~~\n").warnings, IsEmpty());
  for (const char* text : {"", "\n\n", "\xEF\xBB\xBF"}) {
    EXPECT_THAT(read(text).warnings, ElementsAre(folder.path("in") + ": no reads"));
  }
}

TEST_F(Formats, Trimming) {
  options.trim5 = 2;
  options.trim3 = 1;
  EXPECT_EQ(reads("@a\nA-CGTAC\n+\nABCDEF\n@b\nACG\n+\nABC\n@c\nA\n+\nA\n"),
            (Reads{"a|GTA|CDE", "b||", "c||"}));
}

TEST_F(Formats, Fasta) {
  options.format = ReadFormat::kFasta;
  EXPECT_EQ(reads(">a>b c\nAC-G.u 1*\n\n>\nAC\r\n\r\ngt\r\n>none\n>d\nACGT"),
            (Reads{"a>b c|ACGNT|IIIII", "1|ACGT|IIII", "none||", "d|ACGT|IIII"}));
  EXPECT_EQ(reads(">a\rAC\rGT\r>b"), (Reads{"a|ACGT|IIII", "b||"}));
  EXPECT_EQ(error(">a\nACGT>b\nAC\n"), "in: record 1 (a): the sequence holds '>'");
  EXPECT_THAT(error(">a\nACGT\n;note\n"), HasSubstr("comment line"));
}

TEST_F(Formats, Raw) {
  options.format = ReadFormat::kRaw;
  EXPECT_EQ(reads("AC.G\n\n  \r\nac-u"), (Reads{"0|ACG|III", "1||", "2|ACT|III"}));
}

TEST_F(Formats, CommandLine) {
  options.format = ReadFormat::kCommandLine;
  options.reads = {"acgu", "", "ACG:A:C", "AC:"};
  EXPECT_EQ(drain(options).reads, (Reads{"0|ACGT|IIII", "1|ACG|A:C", "2|AC|II"}));
  EXPECT_EQ(drain(options).records, "0\tacgu\tIIII\n1\tACG\tA:C\n2\tAC\tII\n");
  options.quality_scale = QualityScale::kPhred64;
  options.reads = {"AC"};
  options.mates = {"GT:@h"};
  EXPECT_EQ(drain(options).reads, Reads{"0/1|AC|II & 0/2|GT|!I"});
  options.mates = {"reads.fq"};
  EXPECT_THAT(drain(options).error, AllOf(HasSubstr("-c -2: record 1"), HasSubstr("file names")));
}

TEST_F(Formats, Windows) {
  options.format = ReadFormat::kWindows;
  options.window_length = 3;
  options.window_step = 2;
  options.trim5 = 1;  // has no effect
  const Drained all = read(">a b\r\nAcg\r\nR.E-uG\n>short\nAC\n>\nGGG");
  EXPECT_EQ(all.reads, (Reads{"a_0|ACG|III", "a_2|GNN|III", "a_4|NTG|III", "_0|GGG|III"}));
  EXPECT_EQ(all.records, "a_0\tAcg\na_2\tgNN\na_4\tNuG\n_0\tGGG\n");
  options.window_step = 2 * kMaxRecordBytes;
  EXPECT_EQ(reads(">a\n" + std::string(2 * kMaxRecordBytes, 'A') + "CGT"),
            (Reads{"a_0|AAA|III", "a_2097152|CGT|III"}));
  EXPECT_THAT(error(">" + std::string(kMaxReadNameBytes + 1, 'n')), HasSubstr("name is longer"));
  options.window_length = kMaxReadLength + 1;
  EXPECT_THAT(error(">a\nA\n"), HasSubstr("-F needs a length"));
}

TEST_F(Formats, Tabbed) {
  options.format = ReadFormat::kTabbed;
  EXPECT_EQ(reads("a\tAC\tAB\n\n\tA\tI\r\np/1\tAC\tAB\tg\tC\textra\ne\t\t\n"),
            (Reads{"a|AC|AB", "|A|I", "p/1|AC|AB & p/1/2|G|C", "e||"}));
  EXPECT_THAT(error("a\tA\tI\nb\tA\tI\tC\n"), AllOf(HasSubstr("record 2 (b)"), HasSubstr("not 4")));
  EXPECT_THAT(error("a\tA\tI\tCC\tI\n"), HasSubstr("record 1 (a): it has 2 bases but 1 quality"));
  options.quality_scale = QualityScale::kPhred64;
  EXPECT_EQ(reads("a\tA\th\n"), Reads{"a|A|I"});
}

TEST_F(Formats, InterleavedMatesGetTheirSuffixes) {
  options.format = ReadFormat::kInterleaved;
  const auto record = [](const std::string& name) { return "@" + name + "\nA\n+\nI\n"; };
  const std::string pair = record("p/1") + record("p/2");
  EXPECT_EQ(reads(pair + record("u/2") + record("q/2 c") + record("") + record("")),
            (Reads{"p/1|A|I & p/2|A|I", "u/2/1|A|I & q/2 c/2|A|I", "2/1|A|I & 2/2|A|I"}));
  EXPECT_THAT(error(pair + record("odd")), HasSubstr("record 3 (odd): it has no mate"));
  EXPECT_THAT(error(pair + record("x") + "@y\nA\n"), HasSubstr("record 4 (y): the file ends"));
  EXPECT_THAT(error(pair + record("x") + "@y\nA\n+\nII\n"), HasSubstr("record 4 (y): it has 1"));
}

TEST_F(Formats, WrongFormatsGetAHint) {
  const std::string fastq = "@a\nAC\n+\nII\n";
  EXPECT_THAT(error("\n>a\nAC\n"), HasSubstr("with -f"));
  EXPECT_THAT(error("ACGT\n"), HasSubstr("with -r"));
  EXPECT_THAT(error("a\tAC\tII\n"), HasSubstr("with --12"));
  EXPECT_THAT(error("@HD\tVN:1.0\n"), HasSubstr("samtools fastq"));
  EXPECT_THAT(error("\xFF\xFE@\0"s), HasSubstr("UTF-16"));
  EXPECT_THAT(error("\1\0\0\0"s), HasSubstr("binary"));
  EXPECT_EQ(error("hello\n"), "in: record 1: this is not FASTQ: it starts with 'hello'");
  options.window_length = options.window_step = 1;
  for (const auto format :
       {ReadFormat::kFasta, ReadFormat::kRaw, ReadFormat::kWindows, ReadFormat::kTabbed}) {
    options.format = format;
    EXPECT_THAT(error(fastq), HasSubstr("with -q"));
  }
  options.format = ReadFormat::kRaw;
  EXPECT_THAT(error(">a\nAC\n"), HasSubstr("with -f"));
}

TEST_F(Formats, Limits) {
  options.format = ReadFormat::kFasta;
  const std::string longest(kMaxReadLength, 'A');
  EXPECT_EQ(reads(">a\n" + longest), Reads{"a|" + longest + "|" + std::string(1024, 'I')});
  EXPECT_THAT(error(">a\nC" + longest), HasSubstr("(a): it has 1025 bases, and the limit is 1024"));
  options.trim5 = 1;
  EXPECT_EQ(reads(">a\nC" + longest).size(), 1);

  const std::string name(kMaxReadNameBytes, 'n');
  EXPECT_EQ(reads(">" + name + "\nCA"), Reads{name + "|A|I"});
  EXPECT_THAT(error(">n" + name + "\nCA"), HasSubstr("limit of 65535 bytes"));

  const auto padded_to = [](std::size_t bytes) {
    return ">a\nCA" + std::string(bytes - 6, ' ') + "\n>b\nCA\n";
  };
  EXPECT_EQ(reads(padded_to(kMaxRecordBytes)).size(), 2);
  EXPECT_THAT(error(padded_to(kMaxRecordBytes + 1)), HasSubstr("limit of 1048576 bytes"));
}

}  // namespace
}  // namespace gpualign::testing
