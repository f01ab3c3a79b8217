#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

#include "io/gzip_readers.hpp"
#include "io/inflate/block_header.hpp"
#include "support/scratch_folder.hpp"

namespace gpualign::testing {
namespace {

using inflate::ParallelTuning;
using ::testing::HasSubstr;

constexpr ParallelTuning kSmallChunks{
    .threads = 3, .chunk_bytes = 16 << 10, .most_chunk_bytes = 512 << 10};

// igzip's blocks hold 300 KB: so many small ranges in a row without a block would end the guessing.
constexpr ParallelTuning kToolSizedChunks{
    .threads = 3, .chunk_bytes = 128 << 10, .most_chunk_bytes = 1 << 20};

// `least_share` of the content must come from the parallel inflater: a right result alone could
// be all the serial one's.
void expect_content(const std::string& file, const std::string& content, double least_share,
                    const ParallelTuning& tuning = kSmallChunks) {
  ASSERT_TRUE(read_with_zlib(file).content == content);
  const Reading whole = read_whole(file, tuning);
  EXPECT_EQ(whole.fault, "");
  EXPECT_TRUE(whole.content == content) << whole.content.size() << " of " << content.size();
  EXPECT_GE(read_parallel_part(file, tuning).content.size(), least_share * content.size());
}

std::string random_bytes(std::size_t count) {
  std::minstd_rand random(7);
  std::string bytes(count, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random() >> 8);
  return bytes;
}

struct Compressor {
  const char* program;
  std::vector<int> levels;
  std::size_t content_bytes;  // enough for several blocks
};

void PrintTo(const Compressor& compressor, std::ostream* out) {
  *out << compressor.program;
}

class EveryLevel : public ::testing::TestWithParam<Compressor> {};

TEST_P(EveryLevel, InflatesAsZlibDoes) {
  const std::string program = GetParam().program;
  if (std::system(("command -v " + program + " > /dev/null").c_str()) != 0) {
    GTEST_SKIP() << program << " is not installed";
  }
  const ScratchFolder folder;
  const std::string content = sample_fastq(GetParam().content_bytes);
  const std::string files = " -c " + folder.write("in", content) + " > " + folder.path("out");
  for (const int level : GetParam().levels) {
    const std::string command = program + " -" + std::to_string(level);
    SCOPED_TRACE(command);
    ASSERT_EQ(std::system((command + files).c_str()), 0);
    // A file's last block is the serial inflater's, and some levels write only one.
    const std::string member = folder.read("out");
    expect_content(member + member, content + content, 0.5, kToolSizedChunks);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Compressors, EveryLevel,
    ::testing::Values(Compressor{"gzip", {1, 2, 3, 4, 5, 6, 7, 8, 9}, 250'000},
                      Compressor{"pigz", {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, 200'000},
                      Compressor{"pigz", {11}, 20'000}, Compressor{"igzip", {0, 1, 2, 3}, 450'000},
                      Compressor{
                          "libdeflate-gzip", {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, 350'000}));

TEST(ParallelInflate, ResultDoesNotDependOnTuning) {
  const std::string content = sample_fastq(200'000);
  const std::string file = gzip_member(content, {.level = 6});
  for (const unsigned threads : {1, 2, 16}) {
    for (const std::size_t chunk_bytes : {1'000, 5'000, 40'000, 1'000'000}) {
      SCOPED_TRACE(std::to_string(threads) + " threads, " + std::to_string(chunk_bytes));
      expect_content(file, content, 0.95, {threads, chunk_bytes, 300'000});
    }
  }
}

TEST(ParallelInflate, TakesEveryKindOfBlockInAnyOrder) {
  const std::vector<DeflateSettings> kinds{{.level = 0},
                                           {.level = 9},
                                           {.strategy = Z_FIXED},
                                           {.strategy = Z_HUFFMAN_ONLY},
                                           {.strategy = Z_RLE}};
  std::minstd_rand random(3);
  std::string content;
  std::string blocks;
  for (unsigned part = 0; part < 60; ++part) {
    const std::string text = sample_fastq(part % 7 == 0 ? 0 : random() % 12'000, part % 5 + 1);
    DeflateSettings settings = kinds[random() % kinds.size()];
    settings.dictionary = content;
    settings.flush = Z_SYNC_FLUSH;
    blocks += deflate_blocks(text, settings);
    content += text;
  }
  for (const DeflateSettings& last : kinds) {
    expect_content(framed(blocks + deflate_blocks("end", last), content + "end"), content + "end",
                   0.99);
  }
}

TEST(ParallelInflate, TakesMatchesOfEveryLengthAndShortDistance) {
  std::string content = random_bytes(33'000);
  for (std::size_t length = 3; length < 300; ++length) {
    for (const std::size_t distance : {1 + length % 40, length - 1, length, 32'500 - length}) {
      content += static_cast<char>(length * distance);
      for (std::size_t i = 0; i < length; ++i) content += content[content.size() - distance];
    }
  }
  expect_content(gzip_member(content, {.level = 9}), content, 0.7);
}

TEST(ParallelInflate, TakesTheLongestCodeWords) {
  // With counts that grow as Fibonacci's numbers do, each byte's word is a bit longer than the
  // next's.
  std::string content;
  for (std::size_t byte = 0, count = 1, next = 2; byte < 19; ++byte) {
    content.append(count, static_cast<char>(byte));
    count = std::exchange(next, next + count);
  }
  std::shuffle(content.begin(), content.end(), std::minstd_rand(1));
  const std::string member = gzip_member(content, {.memory_level = 9, .strategy = Z_HUFFMAN_ONLY});
  expect_content(member + member, content + content, 0.5);
}

TEST(ParallelInflate, IsNotMisledByBlocksInsideStoredData) {
  const std::string inner = gzip_member(sample_fastq(150'000));
  const std::string tail = sample_fastq(100'000);
  const std::string blocks =
      deflate_blocks(inner, {.level = 0, .flush = Z_SYNC_FLUSH}) + deflate_blocks(tail);
  expect_content(framed(blocks, inner + tail), inner + tail, 0.95);
}

TEST(ParallelInflate, FillsTheGapsThatFullChunksLeave) {
  const std::string content = sample_fastq(60'000) + std::string(3'000'000, 'N') +
                              sample_fastq(60'000) + random_bytes(20'000);
  expect_content(gzip_member(content, {.level = 6, .memory_level = 1}), content, 0.99,
                 {.threads = 3, .chunk_bytes = 16 << 10, .most_chunk_bytes = 48 << 10});
}

TEST(ParallelInflate, LeavesOddStreamsToTheSerialInflater) {
  const std::string content = sample_fastq(300'000);
  const ParallelTuning tuning{.threads = 3, .chunk_bytes = 2'000, .most_chunk_bytes = 4'000};
  for (const DeflateSettings& settings :
       {DeflateSettings{.level = 0}, {.strategy = Z_FIXED}, {.memory_level = 9}}) {
    const std::string file = gzip_member(content, settings);
    expect_content(file, content, 0, tuning);
    EXPECT_LT(read_parallel_part(file, tuning).content.size(), content.size() / 2);
  }
}

TEST(ParallelInflate, CrossesMembersOfAnySize) {
  std::string file;
  std::string content;
  for (const std::size_t bytes : {0, 1, 90'000, 0, 0, 300, 32'768, 32'769, 5'000, 70'000, 10}) {
    const std::string text = sample_fastq(bytes, bytes);
    file += gzip_member(text);
    content += text;
  }
  expect_content(file, content, 0.99);
  expect_content(file + std::string(9'000, '\0'), content, 0.99);
  expect_content(file + std::string(3, '\0') + file, content + content, 0.49);
  EXPECT_THAT(read_whole(file + "@junk", kSmallChunks).fault, HasSubstr("trailing garbage"));
}

TEST(ParallelInflate, ChecksTheCrcAndLengthOfEveryMember) {
  const std::string content = sample_fastq(70'000);
  const std::string member = gzip_member(content);
  const std::string three_members = member + member + member;
  for (std::size_t members = 1; members <= 3; ++members) {
    for (const std::size_t from_end : {1, 4, 5, 8}) {
      std::string file = three_members;
      file[members * member.size() - from_end] ^= 1;
      const Reading reading = read_whole(file, kSmallChunks);
      EXPECT_THAT(reading.fault, HasSubstr("checksum"));
      EXPECT_EQ(reading.content.size(), members * content.size());
    }
  }
}

// The trailer is right for the content that the earlier member's bytes would give.
TEST(ParallelInflate, RefusesMatchesThatReachIntoTheMemberBefore) {
  const std::string before = sample_fastq(20'000);
  const std::string own = random_bytes(9'000) + before;
  const std::string file =
      gzip_member(before) + gzip_member(own, {.level = 6, .dictionary = before});
  for (const std::size_t chunk_bytes : {500, 2'000, 8'000, 1'000'000}) {
    const ParallelTuning tuning{2, chunk_bytes, 100'000};
    EXPECT_THAT(read_whole(file, tuning).fault, HasSubstr("corrupt"));
    EXPECT_LE(read_parallel_part(file, tuning).content.size(), before.size() + 9'000);
  }
}

TEST(ParallelInflate, GivesAllThatPrecedesACut) {
  const std::string file = gzip_member(sample_fastq(60'000));
  for (std::size_t size = 1; size < file.size();
       size += size < 20 || size + 500 > file.size() ? 1 + (size + 20 < file.size()) * 6 : 397) {
    SCOPED_TRACE(size);
    const Reading reading = read_whole(file.substr(0, size), kSmallChunks);
    const std::string expected = read_with_zlib(file.substr(0, size)).content;
    EXPECT_THAT(reading.fault, HasSubstr("truncated"));
    EXPECT_TRUE(expected.starts_with(reading.content));
    EXPECT_GE(reading.content.size() + 260, expected.size());  // ISA-L holds back a symbol or two
  }
}

TEST(ParallelInflate, NoticesFlippedBits) {
  const std::string whole = gzip_member(sample_fastq(60'000));
  std::minstd_rand random(5);
  for (unsigned trial = 0; trial < 100; ++trial) {
    std::string file = whole;
    const std::size_t at = 10 + random() % (file.size() - 10);
    file[at] ^= 1 << random() % 8;
    SCOPED_TRACE(at);
    const Reading expected = read_with_zlib(file);
    EXPECT_EQ(read_whole(file, kSmallChunks).fault.empty(), expected.fault.empty());
    EXPECT_TRUE(expected.content.starts_with(read_parallel_part(file, kSmallChunks).content));
  }
}

TEST(ParallelInflate, HandsOverBeforeBytesThatCannotBeRead) {
  const std::string content = sample_fastq(1'200'000);
  const std::string file = gzip_member(content);
  const auto read_at = [&](std::uint64_t offset, std::span<char> to) {
    if (offset + to.size() > file.size() * 3 / 4) throw InputError("bad sector");
    file.copy(to.data(), to.size(), offset);
  };
  inflate::ParallelInflater inflater({file.size(), read_at}, 10, kSmallChunks);
  const std::string given = read_to_end<InputError>(inflater).content;
  EXPECT_GT(given.size(), content.size() / 3);
  EXPECT_TRUE(content.starts_with(given));
  EXPECT_EQ(inflater.resume_point().checksum, inflate::parse_gzip_trailer(gzip_trailer(given)));
}

// Were the search to miss them, every chunk would be decoded twice, one after the other.
TEST(BlockSearch, FindsEveryDynamicBlockThatZlibPasses) {
  const std::string blocks = deflate_blocks(sample_fastq(400'000));
  std::string content(400'000, '\0');
  z_stream state{};
  inflateInit2(&state, -15);
  state.next_in = zlib_bytes(blocks);
  state.avail_in = blocks.size();
  state.next_out = zlib_bytes(content);
  state.avail_out = content.size();
  std::vector<std::uint64_t> expected{0};
  while (::inflate(&state, Z_BLOCK) == Z_OK && (state.data_type & 64) == 0) {
    expected.push_back(8 * state.total_in - (state.data_type & 63));
  }
  inflateEnd(&state);

  const inflate::StoredFile file{blocks.size(), [&](std::uint64_t offset, std::span<char> to) {
                                   blocks.copy(to.data(), to.size(), offset);
                                 }};
  inflate::BitReader reader(file);
  std::vector<std::uint64_t> found;
  for (; inflate::find_dynamic_block(reader, 8 * file.size); reader.seek(found.back() + 1)) {
    found.push_back(reader.position());
  }
  EXPECT_GT(expected.size(), 100U);
  EXPECT_EQ(found, expected);
}

TEST(SerialInflate, StopsAtTheTrailersEndHoweverInputArrives) {
  const std::string content = sample_fastq(3'000);
  for (const int level : {0, 6}) {
    const std::string bytes = gzip_member(content, {.level = level}).substr(10) + "next member";
    for (std::size_t step = 1; step < 40; ++step) {
      inflate::SerialInflater inflater;
      inflater.begin_member();
      std::string output(content.size(), '\0');
      std::span<char> room = output;
      std::size_t consumed = 0;
      auto outcome = inflate::Outcome::kUnfinished;
      while (outcome == inflate::Outcome::kUnfinished && consumed < bytes.size()) {
        std::string_view input = std::string_view(bytes).substr(consumed, step);
        outcome = inflater.inflate(input, room);
        consumed = input.data() - bytes.data();
      }
      EXPECT_EQ(outcome, inflate::Outcome::kMemberEnded);
      EXPECT_EQ(bytes.substr(consumed), "next member");
      EXPECT_TRUE(output == content);
    }
  }
}

TEST(GzipHeader, PassesEveryOptionalField) {
  using namespace std::string_literals;
  using Status = inflate::GzipHeader::Status;
  std::string header = "\x1f\x8b\x08\x1e\0\0\0\0\0\x03\x0b\0XY\x01\0zBC\x02\0\x63\0name\0note\0"s;
  header += gzip_trailer(header).substr(0, 2);
  EXPECT_EQ(inflate::parse_gzip_header(header + "blocks").bytes, header.size());
  EXPECT_EQ(inflate::parse_gzip_header(header).bgzf_block_bytes, 100U);
  for (std::size_t size = 0; size < header.size(); ++size) {
    EXPECT_EQ(inflate::parse_gzip_header(header.substr(0, size)).status, Status::kIncomplete);
  }
  header.back() ^= 1;
  EXPECT_EQ(inflate::parse_gzip_header(header).status, Status::kInvalid);
}

}  // namespace
}  // namespace gpualign::testing
