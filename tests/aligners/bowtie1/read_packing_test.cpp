#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>

#include "support/host_search.hpp"
#include "support/scratch_folder.hpp"
#include "support/sequences.hpp"

namespace gpualign::testing {
namespace {

u32 code_of(char base) {
  return static_cast<u32>(std::string_view("ACGTN").find(base));
}

// Bowtie's hash, a byte at a time.
u32 plain_hash(const ReadView& read) {
  u32 hash = 0;
  for (std::size_t i = 0; i < read.bases.size(); ++i) {
    hash ^= code_of(read.bases[i]) << i % 16 * 2 ^ static_cast<u32>(read.qualities[i]) << i % 4 * 8;
  }
  for (std::size_t i = 0; i < read.name.size(); ++i) {
    hash ^= static_cast<u32>(int{static_cast<signed char>(read.name[i])}) << i % 4 * 8;
  }
  return hash;
}

// Of every length, with an N or a quality near the least charged one in any place, or in none.
std::string random_fastq(unsigned count, unsigned seed) {
  std::mt19937 random(seed);
  std::string text = "@empty\n\n+\n\n";
  for (unsigned i = 1; i < count; ++i) {
    const std::size_t length = 1 + random() % 70;
    std::string name(1 + random() % 40, 'r');
    for (char& byte : name) byte = static_cast<char>(' ' + random() % 224);
    std::string bases = random_bases(length, i);
    std::string qualities(length, 'I');
    for (char& quality : qualities) quality = static_cast<char>('!' + 5 + random() % 89);
    for (unsigned left = random() % 3; left > 0; --left) bases[random() % length] = 'N';
    const std::size_t place = random() % length;
    qualities[place] = static_cast<char>('!' + random() % 10);
    for (const std::string& line : {"@" + name, bases, std::string("+"), qualities}) {
      text.append(line).append("\n");
    }
  }
  return text;
}

void expect_packed(const ReadView& read, PackedRead packed, u32 seed_salt) {
  const auto length = static_cast<u32>(read.bases.size());
  const auto is_free = [](char quality) { return quality - '!' < int{PackedRead::kLeastCharged}; };
  ASSERT_EQ(packed.length(), length);
  ASSERT_EQ(packed.random_seed(), seed_salt ^ plain_hash(read));
  ASSERT_EQ(packed.has(PackedRead::kHasN), read.bases.find('N') != std::string_view::npos);
  ASSERT_EQ(packed.has(PackedRead::kHasFreeMismatch), std::ranges::any_of(read.qualities, is_free));
  for (u32 at = 0; at < 16 * PackedRead::letter_words(length); ++at) {
    ASSERT_EQ(packed.letters()[at / 16] >> at % 16 * 2 & 3,
              at < length ? code_of(read.bases[at]) % 4 : 0);
  }
  for (u32 at = 0; at < length; ++at) {
    ASSERT_EQ(packed.quality_byte(at),
              (read.qualities[at] - '!') | (read.bases[at] == 'N' ? PackedRead::kIsN : 0));
  }
}

TEST(ReadPacking, EqualsPackingAByteAtATime) {
  constexpr unsigned kPairs = 1000;
  const ScratchFolder folder;
  InputOptions input;
  input.reads = {folder.write("1.fq", random_fastq(kPairs, 1))};
  input.mates = {folder.write("2.fq", random_fastq(kPairs, 2))};
  const PackedJob job({}, input);
  ASSERT_EQ(job.batch.size(), kPairs);
  for (std::size_t i = 0; i < kPairs && !HasFailure(); ++i) {
    SCOPED_TRACE(i);
    EXPECT_TRUE(job.read(i).has(PackedRead::kHasMate));
    for (u32 mate = 0; mate < 2; ++mate) {
      expect_packed(job.batch.read(i, mate), job.read(i).mate(mate), job.plan.seed_salt);
    }
  }
}

TEST(ReadPacking, HashesAnAbsentMate) {
  EXPECT_EQ(random_seed_of({}, 7), 7U);
}

}  // namespace
}  // namespace gpualign::testing
