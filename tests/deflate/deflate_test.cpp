#include <gtest/gtest.h>
#include <zlib.h>

#include <array>
#include <cstring>

#include "gpualign/deflate/huffman.hpp"
#include "host_deflate.hpp"
#include "samples.hpp"

namespace gpualign::deflate {
namespace {

// Cuts the blocks by their size fields, and has zlib check each one's CRC and length.
std::string inflate_blocks(std::string blocks, std::vector<std::uint32_t>* sizes = nullptr) {
  std::string text;
  for (std::size_t at = 0; at < blocks.size();) {
    EXPECT_EQ(text.size() % kBgzfPlainBytes, 0U);
    EXPECT_EQ(blocks.substr(at, 16), kBgzfEndMarker.substr(0, 16));
    std::uint16_t last_byte = 0;
    std::memcpy(&last_byte, &blocks.at(at + 17) - 1, 2);
    std::array<char, kBgzfPlainBytes> plain;
    z_stream stream{};
    inflateInit2(&stream, 16 + MAX_WBITS);
    stream.next_in = reinterpret_cast<Bytef*>(&blocks[at]);
    stream.avail_in = last_byte + 1U;
    stream.next_out = reinterpret_cast<Bytef*>(plain.data());
    stream.avail_out = plain.size();
    EXPECT_EQ(inflate(&stream, Z_FINISH), Z_STREAM_END);
    EXPECT_EQ(stream.avail_in, 0U);
    text.append(plain.data(), stream.total_out);
    inflateEnd(&stream);
    if (sizes != nullptr) sizes->push_back(last_byte + 1U);
    at += last_byte + 1U;
  }
  return text;
}

TEST(Deflate, ZlibReadsBackEveryEdgeCase) {
  for (const std::string& text : edge_cases()) {
    ASSERT_TRUE(inflate_blocks(deflate_on_host(text)) == text) << text.size() << " bytes";
  }
}

TEST(Deflate, BytesDependOnNeitherTheOrderOfThreadsNorOldMemory) {
  for (const std::string& text : edge_cases()) {
    ASSERT_TRUE(deflate_on_host(text) == deflate_on_host(text, {.backwards = true}, 0xff))
        << text.size() << " bytes";
  }
}

TEST(Deflate, StoresWhatDoesNotCompress) {
  std::mt19937 random(2);
  EXPECT_EQ(deflate_on_host(random_text(random, kBgzfPlainBytes)).size(), kBgzfPlainBytes + 31);
}

TEST(Deflate, IsWithinATenthOfHtslibOnRecords) {
  std::mt19937 random(3);
  std::string text;
  for (unsigned read = 0; read < 3000; ++read) {
    const std::string fields = random_text(random, 11) + random_text(random, 22, 8);
    for (auto hits = 1 + random() % 3; hits > 0; --hits) {
      text += "SRR1822153." + std::to_string(read) + random_text(random, 4) + fields +
              "\tXA:i:0\tMD:Z:22\tNM:i:0\tXM:i:2\n";
    }
  }
  ByteBuffer theirs;
  make_cpu_block_compressor(-1)->compress(text, theirs);
  EXPECT_LE(deflate_on_host(text).size(), theirs.size() * 11 / 10);
}

// With Fibonacci's numbers as counts, a code without a limit would have a length for each symbol.
template <u32 kSymbols, u32 kLongest>
void expect_limited_and_complete() {
  HuffmanCode<kSymbols, kLongest> code{};
  code.counts[0] = code.counts[1] = 1;
  for (u32 i = 2; i < kSymbols; ++i) code.counts[i] = code.counts[i - 1] + code.counts[i - 2];
  code.build(LoopTeam{});
  ASSERT_EQ(code.lengths[0], kLongest);
  ASSERT_TRUE(std::is_sorted(code.lengths, code.lengths + kSymbols, std::greater{}));
  u32 space = 0;
  for (const u8 length : code.lengths) space += 1U << (kLongest - length);
  EXPECT_EQ(space, 1U << kLongest);
}

TEST(HuffmanCode, KeepsToItsLimitAndStaysComplete) {
  expect_limited_and_complete<30, 15>();
  expect_limited_and_complete<19, 7>();
}

TEST(CpuBlockCompressor, AppendsBlocksAndGivesTheirSizes) {
  std::mt19937 random(4);
  const std::string text =
      text_with_copies(random, 2 * kBgzfPlainBytes) + random_text(random, 70000);
  for (const int level : {-1, 0, 1, 9}) {
    const auto compressor = make_cpu_block_compressor(level);
    ByteBuffer out;
    out.append("before");
    EXPECT_TRUE(compressor->compress("", out).empty());
    const std::vector<std::uint32_t> sizes = compressor->compress(text, out);
    std::vector<std::uint32_t> found;
    EXPECT_TRUE(inflate_blocks(std::string(out.view().substr(6)), &found) == text);
    EXPECT_EQ(sizes, found);
  }
  EXPECT_EQ(inflate_blocks(std::string(kBgzfEndMarker)), "");
}

}  // namespace
}  // namespace gpualign::deflate
