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
std::string random_fastq(unsigned count) {
  std::mt19937 random(1);
  std::string text;
  for (unsigned i = 0; i < count; ++i) {
    const std::size_t length = 1 + i % 70;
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

TEST(ReadPacking, EqualsPackingAByteAtATime) {
  constexpr unsigned kReads = 2000;
  const ScratchFolder folder;
  InputOptions input;
  input.reads = {folder.write("reads.fq", "@first\nACGT\n+\nIIII\n" + random_fastq(kReads - 1))};
  const PackedJob job({}, input);
  ASSERT_EQ(job.batch.size(), kReads);
  for (std::size_t i = 0; i < kReads; ++i) {
    SCOPED_TRACE(i);
    const ReadView read = job.batch.read(i);
    const PackedRead packed = job.read(i);
    const auto length = static_cast<u32>(read.bases.size());
    ASSERT_EQ(packed.length(), length);
    ASSERT_EQ(packed.random_seed(), job.plan.seed_salt ^ plain_hash(read));
    ASSERT_EQ(packed.has(PackedRead::kHasN), read.bases.find('N') != std::string_view::npos);
    ASSERT_EQ(packed.has(PackedRead::kHasFreeMismatch),
              std::ranges::min(read.qualities) - '!' < int{PackedRead::kLeastCharged});
    for (u32 at = 0; at < 16 * PackedRead::letter_words(length); ++at) {
      ASSERT_EQ(packed.letters()[at / 16] >> at % 16 * 2 & 3,
                at < length ? code_of(read.bases[at]) % 4 : 0);
    }
    for (u32 at = 0; at < length; ++at) {
      ASSERT_EQ(packed.quality_byte(at),
                (read.qualities[at] - '!') | (read.bases[at] == 'N' ? PackedRead::kIsN : 0));
    }
  }
}

}  // namespace
}  // namespace gpualign::testing
