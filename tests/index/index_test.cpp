// A loaded index against a suffix array sorted here, and what becomes of damaged ones.
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "index/file_parts.hpp"
#include "support/host_search.hpp"
#include "support/scratch_folder.hpp"
#include "support/small_index.hpp"

namespace gpualign::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

std::vector<u64> suffix_array(const std::string& bases) {
  const std::string text = bases + "~";  // the end sorts last
  std::vector<u64> starts(text.size());
  std::iota(starts.begin(), starts.end(), 0);
  std::sort(starts.begin(), starts.end(), [&](u64 a, u64 b) {
    return std::string_view(text).substr(a) < std::string_view(text).substr(b);
  });
  return starts;
}

std::vector<u64> locate_all(const IndexView& index, bool mirror) {
  std::vector<u64> offsets(index.text_length + 1);
  for (u64 row = 0; row < offsets.size(); ++row) offsets[row] = locate_row(index, row, mirror);
  return offsets;
}

template <typename Action>
std::string refusal_of(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

// The parameter tells whether rows have 64 bits.
class Index : public ::testing::TestWithParam<bool> {
 protected:
  void build(const std::vector<std::string>& sequences, unsigned offset_rate = 2) {
    location_ = build_small_index(folder_.path("x"), sequences, {GetParam(), offset_rate});
  }

  [[nodiscard]] std::string name_of(const std::string& part) const {
    return "x." + part + location_.layout.extension();
  }

  // What loading says while one file has this content.
  std::string refusal_with(const std::string& part, const std::string& content) {
    const std::string whole = folder_.read(name_of(part));
    folder_.write(name_of(part), content);
    std::string refusal = refusal_of([&] { const LoadedIndex index(location_); });
    folder_.write(name_of(part), whole);
    return refusal;
  }

  void expect_refused(const std::string& part, u64 offset, u32 value, const std::string& cause) {
    std::string content = folder_.read(name_of(part));
    std::memcpy(&content.at(offset), &value, sizeof value);
    EXPECT_THAT(refusal_with(part, content), AllOf(HasSubstr(name_of(part)), HasSubstr(cause)))
        << value << " at byte " << offset;
  }

  ScratchFolder folder_;
  IndexLocation location_;
};

INSTANTIATE_TEST_SUITE_P(Rows, Index, ::testing::Bool(),
                         [](const auto& test) { return test.param ? "Large" : "Small"; });

TEST_P(Index, LocatesEveryRowAtLengthsAroundTheEdgesOfBlocksAndSides) {
  for (const unsigned length : {1, 62, 63, 64, 223, 224, 446, 447, 448, 895, 896}) {
    SCOPED_TRACE(length);
    const std::string bases = random_bases(length, length);
    build({bases}, length % 5);
    const LoadedIndex index(location_);
    EXPECT_EQ(locate_all(index.host.view(), false), suffix_array(bases));
    EXPECT_EQ(locate_all(index.host.view(), true), suffix_array({bases.rbegin(), bases.rend()}));
  }
}

TEST_P(Index, SpellsItsTextAcrossPiecesAndSuperblocks) {
  constexpr u64 kPieceRows = IndexImage::kPieceBytes / sizeof(BwtBlock) * BwtBlock::kRows;
  static_assert(kPieceRows > u64{1} << kSuperblockShift);
  // Rows that follow each other lie close together in a periodic text, which keeps this quick.
  const std::string bases = repeated(random_bases(101, 1), kPieceRows + 50'000);
  build({bases}, 3);
  const LoadedIndex index(location_, {}, 2);
  const BwtView& bwt = index.host.view().halves[0];
  std::string spelled(bases.size(), '?');
  with_row_type(GetParam(), [&]<typename Row>(Row) {
    auto row = static_cast<Row>(bases.size());
    for (u64 at = bases.size(); at-- > 0; row = bwt.step_back(row)) {
      spelled[at] = kLetters[BwtView::letter_of(bwt.block_of(row), row)];
    }
    EXPECT_EQ(row, bwt.dollar_row);
  });
  EXPECT_TRUE(spelled == bases);
}

TEST_P(Index, PlacesStringsWithinFragmentsOnly) {
  build({"NNGATTNACA", "CATNNN"});
  const LoadedIndex index(location_);
  const IndexView& view = index.host.view();
  const auto places = [&](bool mirror) {
    std::string text;
    for (u64 offset = 0; offset < view.text_length; ++offset) {
      const auto [fragment, position] = view.fragments.place(offset, 3, mirror);
      text += fragment == Place::kNowhere ? "- "
                                          : std::to_string(view.fragments[fragment].reference) +
                                                ":" + std::to_string(position) + " ";
    }
    return text;
  };
  EXPECT_EQ(places(false), "0:2 0:3 - - 0:7 - - 1:0 - - ");
  EXPECT_EQ(places(true), "0:3 0:2 - - 0:7 - - 1:0 - - ");
  EXPECT_THAT(std::vector(view.reference_ends, view.reference_ends + 2),
              ::testing::ElementsAre(10, 3));
}

TEST_P(Index, NamesAFileThatIsCutAnywhereOrTooLong) {
  build({"NNGATTNACA", "CATN"});
  for (const char* part : kIndexParts) {
    const std::string whole = folder_.read(name_of(part));
    EXPECT_EQ(refusal_with(part, whole), "accepted");
    EXPECT_THAT(refusal_with(part, whole + '\0'), HasSubstr(name_of(part)));
    for (std::size_t size = 0; size < whole.size(); ++size) {
      ASSERT_THAT(refusal_with(part, whole.substr(0, size)), HasSubstr(name_of(part))) << size;
    }
  }
}

TEST_P(Index, NoticesAFlippedBitInEveryByteOfTheBwt) {
  build({random_bases(2 * IndexLayout{.large = GetParam()}.group_rows() - 1, 1)});
  const u64 start = open_index(location_, {}).forward.bwt_offset;
  const std::string whole = folder_.read(name_of("1"));
  for (u64 byte = 0; byte < 2 * location_.layout.group_bytes(); ++byte) {
    std::string content = whole;
    content[start + byte] ^= static_cast<char>(1 << byte % 8);
    ASSERT_THAT(refusal_with("1", content), HasSubstr(name_of("1") + " is damaged")) << byte;
  }
}

TEST_P(Index, ExplainsImpossibleFields) {
  build({"NNGATTNACA", "CATN"});
  const u64 word = location_.layout.word_bytes();
  const u64 rates = 4 + word;
  const u64 sequence_count = rates + 20;
  const u64 fragments = sequence_count + 4 * word;
  const u64 dollar_row = fragments + 9 * word + location_.layout.group_bytes();
  for (const char* part : {"1", "rev.1"}) {
    expect_refused(part, 0, 0x01000000, "big-endian");
    expect_refused(part, 0, 2, "not a Bowtie index");
    expect_refused(part, 4, 0, "impossible values");
    expect_refused(part, rates, 5, "block size");
    expect_refused(part, rates + 4, 2, "block size");
    expect_refused(part, rates + 8, 32, "impossible values");
    expect_refused(part, rates + 12, 17, "impossible values");
    expect_refused(part, rates + 16, -3, "colorspace");
    expect_refused(part, sequence_count, ~u32{0}, "cut short");
    expect_refused(part, dollar_row, 11, "do not add up");
    expect_refused(part, dollar_row + 2 * word, 9, "do not add up");
  }
  expect_refused("1", fragments + word, 2, "do not fit");      // no such sequence
  expect_refused("1", fragments + 2 * word, 7, "do not fit");  // ends beyond its sequence
  expect_refused("1", fragments + 3 * word, 0, "do not fit");  // empty
  expect_refused("1", fragments + 5 * word, 5, "do not fit");  // overlaps the one before
  expect_refused("rev.1", fragments + 2 * word, 1, "another build");
  expect_refused("2", 4, 11, "damaged");
  expect_refused("3", 4 + 2 * word, 5, "damaged");
}

// Two neighbouring letters that change places keep every count, and split the walk in two circles.
TEST_P(Index, AWalkInACircleEndsAndFlagsTheRead) {
  const std::string bases = random_bases(120, 1);
  build({bases}, 7);  // row 0 is the only sample
  const LoadedIndex index(location_);
  IndexView view = index.host.view();
  const BwtView whole = view.halves[0];
  InputOptions input;
  input.format = ReadFormat::kCommandLine;
  input.reads = {"A", "C", "G", "T"};
  SearchOptions options;
  options.seeded = false;
  options.mismatches = 0;
  options.report_limit = 1000;
  const PackedJob every_row(options, input);

  unsigned swaps_with_circles = 0;
  for (u32 row = 0; row + 1 < BwtBlock::kRows; ++row) {
    if (whole.dollar_row - row < 2) continue;
    std::array blocks = {whole.blocks[0], whole.blocks[1]};
    for (u64* bits : {&blocks[0].low_bits, &blocks[0].high_bits}) {
      *bits ^= ((*bits >> row ^ *bits >> (row + 1)) & 1) * 3 << row;
    }
    view.halves[0].blocks = blocks.data();
    bool circles = false;
    for (u32 start = 0; start < bases.size(); ++start) {
      u32 at = start;
      for (u32 step = 0; step < bases.size() && at != 0 && at != whole.dollar_row; ++step) {
        at = view.halves[0].step_back(at);
      }
      if (at == 0 || at == whole.dollar_row) continue;
      circles = true;
      ASSERT_EQ(locate_row(view, start, false), bases.size());
    }
    if (!circles) continue;
    ++swaps_with_circles;
    EXPECT_TRUE(std::ranges::any_of(run_job(view, every_row, 4096).reads, [](auto read) {
      return (read.flags & bowtie1::ReadResult::kDamagedIndex) != 0;
    }));
  }
  EXPECT_GT(swaps_with_circles, 10U);
}

TEST(LocateIndex, PrefersKindsAsBowtieDoes) {
  const ScratchFolder folder;
  for (const std::string extension : {".ebwtl", ".bt2l", ".ebwt", ".bt2"}) {
    folder.write("x.1" + extension, "");
    EXPECT_EQ(locate_index(folder.path("x")).layout.extension(), extension);
  }
  EXPECT_EQ(locate_index(folder.path("x"), true).layout.extension(), ".bt2l");
}

TEST(LocateIndex, LooksInBowtieIndexes) {
  const ScratchFolder folder;
  folder.write("elsewhere.1.ebwt", "");
  setenv("BOWTIE_INDEXES", folder.root().c_str(), 1);
  EXPECT_EQ(locate_index("elsewhere").prefix, folder.path("elsewhere"));
  unsetenv("BOWTIE_INDEXES");
}

TEST(LocateIndex, HintsAtTheLikelyMistake) {
  const ScratchFolder folder;
  const auto refusal = [](const std::string& prefix) {
    return refusal_of([&] { std::ignore = locate_index(prefix); });
  };
  EXPECT_THAT(refusal(folder.write("x.rev.2.ebwt", "")),
              ::testing::EndsWith("share: " + folder.path("x")));
  EXPECT_THAT(refusal(folder.path("x")), HasSubstr("x.1.ebwt is missing"));
  EXPECT_THAT(refusal(folder.write("genome.fa", "")), HasSubstr("gpualign-build"));
}

TEST(LocateIndex, SaysWhatIsThereInstead) {
  const ScratchFolder folder;
  for (const char* name : {"db/GRCh38.1.ebwt", "db/GRCh38.rev.1.ebwt", "db/GRCh38.fa", "db/A.1.bt2",
                           "packed.1.ebwt.gz", "hisat.1.ht2", "download.zip"}) {
    folder.write(name, "");
  }
  std::filesystem::create_symlink("moved/x", folder.path("link.1.ebwt"));
  const std::string human = folder.path("db/GRCh38");
  for (const auto& [given, hint] : std::vector<std::pair<std::string, std::string>>{
           {"db", "within it: " + folder.path("db/A") + ", " + human},
           {"db/", "within it: " + folder.path("db/A")},
           {"db/grch38", "exist: " + human + ", " + folder.path("db/A")},
           {"db/GRCh38.", "exist: " + human},
           {"db/GRCh38.*.ebwt", "exist: " + human},
           {"db/GRCh38.fa", "exist: " + human},
           {"DB/GRCh38", "DB cannot be opened"},
           {"link", "is a link to moved/x, which cannot be opened"},
           {"packed", "decompress"},
           {"hisat", "HISAT2"},
           {"download", "unpack"}}) {
    const std::string prefix = folder.path(given);
    EXPECT_THAT(refusal_of([&] { std::ignore = locate_index(prefix); }), HasSubstr(hint));
  }
  EXPECT_THAT(refusal_of([&] { std::ignore = locate_index(human, true); }),
              HasSubstr("leave out --large-index"));
}

TEST(OpenIndex, DoesNotReadATerabyteOfPadding) {
  const ScratchFolder folder;
  const IndexLocation location = build_small_index(folder.path("x"), {"GATTACA"});
  std::filesystem::resize_file(location.path("1"), u64{1} << 40);
  EXPECT_THAT(refusal_of([&] { std::ignore = open_index(location, {}); }), HasSubstr("names"));
}

TEST(OpenIndex, NoticesABuildThatReplacesAnOpenFile) {
  const ScratchFolder folder;
  const IndexFile file(build_small_index(folder.path("x"), {"GATTACA"}).path("1"));
  file.check_not_replaced();
  build_small_index(folder.path("x"), {"GATTACC"});
  EXPECT_THAT(refusal_of([&] { file.check_not_replaced(); }), HasSubstr("was replaced"));
}

}  // namespace
}  // namespace gpualign::testing
