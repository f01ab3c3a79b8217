#include <random>

#include "base/error.hpp"
#include "records/fixture.hpp"
#include "records/text.hpp"

namespace gpualign::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

std::string tabbed(std::string text) {
  std::ranges::replace(text, '|', '\t');
  return text;
}

Alignment at(std::uint32_t position, bool reverse = false, std::uint8_t mate = 0) {
  Alignment alignment;
  alignment.position = position;
  alignment.reverse = reverse;
  alignment.mate = mate;
  return alignment;
}

void add_nothing(const Printer& /*output*/, OutputPiece& /*piece*/) {}

TEST(Text, NumbersOfEveryWidth) {
  std::array<char, 32> buffer{};
  for (std::uint64_t power = 1; power <= 1'000'000'000'000'000'000; power *= 10) {
    for (const std::uint64_t n : {power - 1, power, power + 1, power / 81 * 100, power * 18}) {
      EXPECT_EQ(std::string(buffer.data(), records::put_number(buffer.data(), n)),
                std::to_string(n));
    }
  }
}

TEST_F(OutputTest, ReverseStrandRecordIsBowties) {
  const std::array<Mismatch, 2> mismatches{{{4, 'G'}, {17, 'G'}}};
  const Fill fill = [&](auto& output, auto& piece) {
    output.add_alignment(piece, read("rv x", "TTAGAAAGGCACATCTAAGA", "ABCDEFGHIJKLMNOPQRST"),
                         {0, 200, true, 0, 2, 7, mismatches}, {});
  };
  const std::string oriented = "TCTTAGATGTGCCTTTCTAA|TSRQPONMLKJIHGFEDCBA";
  EXPECT_EQ(checked_records(fill), tabbed("rv|16|chrA|201|255|20M|*|0|0|" + oriented +
                                          "|XA:i:2|MD:Z:2G12G4|NM:i:2|XM:i:1\n"));
  EXPECT_EQ(native(fill), tabbed("rv x|-|chrA|200|" + oriented + "|7|4:G>T,17:G>T\n"));
  options.format.suppressed_columns = 0b11110001;
  options.format.offset_base = -201;
  options.output.full_reference_names = true;
  EXPECT_EQ(native(fill), tabbed("-|chrA first|4294967295\n"));
  options.format.suppressed_columns = 0xff;
  EXPECT_EQ(native(fill), "\n");
}

TEST_F(OutputTest, ReadsOfEveryLengthSurviveBothStrandsAndEncodings) {
  std::mt19937 random(1);
  for (const std::size_t length : {1, 2, 15, 16, 17, 31, 32, 33, 50, 64, 65, 1023, 1024}) {
    std::string bases, qualities, complement, all_differ = "0";
    std::vector<Mismatch> mismatches;
    for (std::uint16_t i = 0; bases.size() < length; ++i) {
      const auto code = random() % 5;
      bases += "ACGTN"[code];
      complement.insert(0, 1, "TGCAN"[code]);
      qualities += static_cast<char>('+' + random() % 80);
      mismatches.push_back({i, 'C'});
      all_differ += "C0";
    }
    const std::string records = checked_records([&](auto& output, auto& piece) {
      const ReadView view = read("r", bases, qualities);
      output.add_alignment(piece, view, at(16'380), {0, 70'000});
      output.add_alignment(piece, view, {0, 1'999'990'000, true, 0, 3, 0, mismatches}, {1, 300});
    });
    EXPECT_THAT(records, HasSubstr(bases.append("\t").append(qualities).append("\tXA:i:0")));
    complement.append("\t").append(qualities.rbegin(), qualities.rend());
    EXPECT_THAT(records, HasSubstr(complement.append("\tXA:i:3\tMD:Z:").append(all_differ) + "\t"));
  }
}

TEST_F(OutputTest, PairsInBowtiesWayAndTheStandardWay) {
  options.search.hit_limit = 2;
  options.output.read_group = {"SM:s"};
  const Fill fill = [&](auto& output, auto& piece) {
    const ReadView first = read("p/1 c/1", "ACGT", "IIII");
    const ReadView second = read("q/2", "AA", "AB");
    output.add_pair(piece, first, second, at(9, false, 1), at(9, true, 0), {1, 2});
    output.end_read(piece, first, &second, ReadFate::kAligned);
    output.end_read(piece, first, &second, ReadFate::kSuppressed);
    const ReadView empty = read("e/2", "", "");
    output.end_read(piece, read("e/1", "A", "I"), &empty, ReadFate::kUnaligned);
  };
  EXPECT_EQ(sam_records(fill),
            tabbed("q|163|chrA|10|255|2M|=|10|4|AA|AB|XA:i:0|MD:Z:2|NM:i:0|XM:i:2\n"
                   "p/1|83|chrA|10|255|4M|=|10|2|ACGT|IIII|XA:i:0|MD:Z:4|NM:i:0|XM:i:2\n"
                   "e|77|*|0|0|*|*|0|0|A|I|XM:i:0\ne|141|*|0|0|*|*|0|0|*|*|XM:i:0\n"));
  options.output.standard_sam = true;
  const std::string tags = "|NM:i:0|XM:i:2|NH:i:2|HI:i:2|RG:Z:s\n";
  EXPECT_EQ(checked_records(fill),
            tabbed("p|419|chrA|10|255|2M|=|10|4|AA|AB|XA:i:0|MD:Z:2" + tags +
                   "p|339|chrA|10|255|4M|=|10|-4|ACGT|IIII|XA:i:0|MD:Z:4" + tags +
                   "p|77|*|0|0|*|*|0|0|ACGT|IIII|XM:i:3|RG:Z:s\n"
                   "p|141|*|0|0|*|*|0|0|AA|AB|XM:i:3|RG:Z:s\n"
                   "e|77|*|0|0|*|*|0|0|A|I|XM:i:0|RG:Z:s\n"
                   "e|141|*|0|0|*|*|0|0|*|*|XM:i:0|RG:Z:s\n"));
}

TEST_F(OutputTest, AnyAlignersRecordHasOneMeaningInSamAndBam) {
  const std::uint32_t cigar[] = {bam_cigar_gen(1, BAM_CSOFT_CLIP), bam_cigar_gen(2, BAM_CMATCH),
                                 bam_cigar_gen(9, BAM_CDEL), bam_cigar_gen(1, BAM_CMATCH)};
  const Tag tags[] = {{"AS", -1}, {"XS", -129}, {"YS", -40'000}, {"XN", 256}};
  const ReadView view = read("r", "AACG", "ABCD");
  const std::string records = checked_records([&](const Printer& /*printer*/, OutputPiece& piece) {
    records::Encoder(options.input, options.output, references)
        .encode({view.name, 81, 0, 16'380, 42, cigar, 1, 6, -12, view.bases, view.qualities, tags},
                piece.text(), piece.name_notes);
  });
  EXPECT_EQ(records, tabbed("r|81|chrA|16381|42|1S2M9D1M|chrB|7|-12|CGTT|DCBA|AS:i:-1|XS:i:-129|YS:"
                            "i:-40000|XN:i:256\n"));
}

TEST_F(OutputTest, HeaderFollowsItsOptions) {
  options.output.command_line = "gpualign a\tb\nc";
  options.output.read_group = {"ID:x", "SM:y z"};
  const std::string rest = "@RG|ID:x|SM:y z\n@PG|ID:gpualign|PN:gpualign|VN:" GPUALIGN_VERSION
                           "|CL:\"gpualign a b c\"\n";
  const auto header = [&] { return run("out.sam", OutputFormat::kSam, add_nothing); };
  EXPECT_EQ(header(), tabbed("@HD|VN:1.0|SO:unsorted\n@SQ|SN:chrA|LN:2000000000\n"
                             "@SQ|SN:chrB|LN:500\n" +
                             rest));
  options.output.sam_sequence_lines = false;
  EXPECT_EQ(header(), tabbed("@HD|VN:1.0|SO:unsorted\n" + rest));
  options.output.sam_header = false;
  EXPECT_EQ(header(), "");
}

TEST_F(OutputTest, LongHeaderIsCompressedInOrder) {
  options.threads = 3;
  for (int i = 0; i < 60'000; ++i) references.push_back({"guide" + std::to_string(i), 20});
  run("out.sam.gz", OutputFormat::kSam, add_nothing);
  EXPECT_TRUE(inflate("out.sam.gz") == run("out.sam", OutputFormat::kSam, add_nothing));
}

TEST_F(OutputTest, NoByteOfANameBreaksARecord) {
  references = {{"*", 9}, {"=", 9}, {"", 9}, {"a\tb", 9}, {"c,(d)", 9}};
  for (const int mode : {0, 1, 2, 3}) {
    options.output.sam_full_read_names = options.output.full_reference_names = (mode & 1) != 0;
    options.output.standard_sam = (mode & 2) != 0;
    const std::string records = checked_records([&](auto& output, auto& piece) {
      output.add_alignment(piece, read("@HD", "A", "I"), at(0), {});
      for (std::uint32_t byte = 0; byte < 256; ++byte) {
        const std::string name = std::string(1 + byte % 20, 'n') + static_cast<char>(byte) + "z";
        output.add_alignment(piece, read(name, "A", "I"), {byte % 5, 0, false, 0, 0, 0, {}}, {});
      }
    });
    EXPECT_THAT(records, StartsWith(tabbed("_HD|0|_*|")));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("reference names"), HasSubstr("read names")));
  }
}

TEST_F(OutputTest, OnlyBamAndStandardSamBoundTheLengthOfNames) {
  const std::string name(300, 'n');
  const Fill fill = [&](auto& output, auto& piece) {
    output.end_read(piece, read(name, "AC", "\x7f~"), nullptr, ReadFate::kUnaligned);
    output.end_read(piece, read(" x", "A", "I"), nullptr, ReadFate::kUnaligned);
  };
  const std::string unmapped = "|4|*|0|0|*|*|0|0|";
  EXPECT_EQ(sam_records(fill),
            tabbed(name + unmapped + "AC|\x7f~|XM:i:0\n" + unmapped + "A|I|XM:i:0\n"));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("over 254 bytes")));
  options.output.standard_sam = true;
  options.input.reads = {"in/liver.fq.gz"};
  EXPECT_EQ(checked_records(fill),
            tabbed(name.substr(0, 254) + unmapped + "AC|~~|XM:i:0|RG:Z:liver\n*" + unmapped +
                   "A|I|XM:i:0|RG:Z:liver\n"));
}

TEST_F(OutputTest, BamRefusesReferencesThatItCannotHold) {
  const auto bam = [&] { return run("out.bam", OutputFormat::kBam, add_nothing); };
  references = {{"a 1", 5}, {"b", 5}, {"a 2", 5}};
  EXPECT_THAT(bam, ThrowsMessage<InputError>(HasSubstr("3 of the index repeats the name 'a'")));
  references = {{"huge", 1U << 31}};
  EXPECT_THAT(bam, ThrowsMessage<InputError>(HasSubstr("'huge' is longer than BAM allows")));
  EXPECT_FALSE(fs::exists(folder.path("out.bam")));
}

TEST_F(OutputTest, SideFilesGetReadsByTheirFate) {
  const Fill fill = [&](auto& output, auto& piece) {
    output.end_read(piece, read("none", "A", "I"), nullptr, ReadFate::kUnaligned);
    output.end_read(piece, read("many", "A", "I"), nullptr, ReadFate::kSuppressed);
    output.end_read(piece, read("drawn", "A", "I"), nullptr, ReadFate::kSampled);
  };
  options.output.aligned_path = folder.path("al");
  options.output.unaligned_path = folder.path("un.gz");
  native(fill);
  EXPECT_EQ(inflate("un.gz"), "<none><many><drawn>");
  EXPECT_FALSE(fs::exists(folder.path("al")));

  folder.write("al", "stale");
  options.output.over_limit_path = folder.path("max");
  native(fill);
  EXPECT_EQ(inflate("un.gz"), "<none>");
  EXPECT_EQ(folder.read("max"), "<many><drawn>");
  EXPECT_EQ(folder.read("al"), "");
}

TEST_F(OutputTest, SideFilesOfPairsAreSplit) {
  options.input.mates = {"b"};
  options.output.aligned_path = "/dev/null";
  options.output.unaligned_path = "./d.e/un";
  options.output.over_limit_path = "u.fq.gz";
  EXPECT_THAT(records::side_file_paths(options.input, options.output),
              ElementsAre("/dev/null", "./d.e/un_1", "./d.e/un_2", "u.fq_1.gz", "u.fq_2.gz"));
}

TEST_F(OutputTest, OneFailedFileSparesAllEarlierResults) {
  options.output.aligned_path = "/dev/full";
  options.output.unaligned_path = folder.write("un", "old");
  folder.write("out.txt", "old");
  EXPECT_THROW(native([&](auto& output, auto& piece) {
                 output.end_read(piece, read("a", "A", "I"), nullptr, ReadFate::kAligned);
               }),
               OutputError);
  EXPECT_EQ(folder.read("un") + folder.read("out.txt"), "oldold");
}

TEST_F(OutputTest, NoOutputReplacesAnInputOrAnotherOutput) {
  options.input.reads = {folder.write("r_1.txt", "ACGT")};
  options.input.mates = {folder.write("mates", "ACGT")};
  const std::string index = folder.write("i.1.ebwt", "");
  fs::create_hard_link(folder.path("mates"), folder.path("hard"));
  fs::create_symlink("new", folder.path("link"));
  const auto check = [&] { check_output_paths(options, {index}); };
  const auto same_as = [](const std::string& role) {
    return ThrowsMessage<InputError>(HasSubstr("is the same file as " + role));
  };
  options.output.path = folder.path("hard");
  EXPECT_THAT(check, same_as("the reads"));
  options.output.path = index;
  EXPECT_THAT(check, same_as("the index file"));
  options.output.path = folder.path("./new");
  options.stats_path = folder.path("link");
  EXPECT_THAT(check, same_as("the output"));
  options.stats_path = options.output.aligned_path = "/dev/null";
  EXPECT_NO_THROW(check());
  options.output.unaligned_path = folder.path("r.txt");
  EXPECT_THAT(check, same_as("the reads"));
  options.output.unaligned_path = folder.path("absent/un");
  EXPECT_THROW(check(), OutputError);
}

TEST_F(OutputTest, StatisticsNeverReplaceSequences) {
  options.stats_path = folder.write("kept", "@r\nAC\n+\nII\n");
  EXPECT_THAT([&] { check_output_paths(options, {}); },
              ThrowsMessage<InputError>(HasSubstr("--stats")));
  folder.write("kept", "{}\n");
  EXPECT_NO_THROW(check_output_paths(options, {}));
}

TEST_F(OutputTest, AlignmentsNeverReplaceSequences) {
  const auto check = [&](std::string_view content) {
    options.output.path = folder.write("earlier", content);
    check_output_paths(options, {});
  };
  for (const char* content :
       {">a\nACGT\n", "\xEF\xBB\xBF\r\n@r\tx\r\nAC\r\n+\r\nII", "@r\n\n+\n"}) {
    EXPECT_THROW(check(content), InputError) << content;
  }
  for (const char* content : {"", "@HD\tVN:1.0\n@SQ\tSN:a\n", "@HD\tVN:1.0\n", ">r\t+\tchr\n"}) {
    EXPECT_NO_THROW(check(content)) << content;
  }
  options.output.unaligned_path = folder.path("reads.gz");
  const std::string bam = run("out.bam", OutputFormat::kBam, [&](auto& output, auto& piece) {
    ReadView view = read("r", "A", "I");
    view.record = "@r\nA\n+\nI\n";
    output.end_read(piece, view, nullptr, ReadFate::kUnaligned);
  });
  EXPECT_NO_THROW(check(bam));
  EXPECT_THROW(check(folder.read("reads.gz")), InputError);
}

}  // namespace
}  // namespace gpualign::testing
