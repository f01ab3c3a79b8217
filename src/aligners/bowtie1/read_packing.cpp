#include "aligners/bowtie1/read_packing.hpp"

#include <cstring>

#include "aligners/eight_bases.hpp"
#include "gpualign/aligners/bowtie1/packed_read.hpp"

namespace gpualign::bowtie1 {
namespace {

constexpr u64 kHighBits = 0x80 * kEachByte;

// A short last group of qualities is written as a whole one.
constexpr std::size_t kOverrunWords = 1;

// Gives the end of the packed read.
u32* pack_read(const ReadView& read, u32 seed_salt, u32 flags, u32* words) {
  const auto length = static_cast<u32>(read.bases.size());
  char* letters = reinterpret_cast<char*>(words + PackedRead::kHeaderWords);
  char* qualities = letters + PackedRead::letter_words(length) * sizeof(u32);
  if (length > 0) std::memset(qualities - sizeof(u32), 0, sizeof(u32));
  ReadHash hash(read.name);
  u64 charged = kHighBits;
  for (u32 at = 0; at < length; at += 8) {
    const u64 mask = mask_of_bytes(length - at);
    const EightBases group(read, at);
    hash.add(group, at);
    const auto packed = static_cast<u16>(group.letters());
    const u64 phred = group.qualities - (33 * kEachByte & mask);
    const u64 quality_bytes = phred | group.is_n() * PackedRead::kIsN;
    std::memcpy(letters + at / 4, &packed, sizeof packed);
    std::memcpy(qualities + at, &quality_bytes, sizeof quality_bytes);
    charged &= ((phred | kHighBits) - PackedRead::kLeastCharged * kEachByte) | ~mask;
    if (group.is_n() != 0) flags |= PackedRead::kHasN;
  }
  if (charged != kHighBits) flags |= PackedRead::kHasFreeMismatch;
  words[0] = seed_salt ^ hash.value();
  words[1] = length | flags;
  return words + PackedRead::word_count(length);
}

}  // namespace

std::size_t packed_words(ReadSpan reads) {
  std::size_t words = reads.count + kOverrunWords;
  for (std::size_t i = reads.first; i < reads.first + reads.count; ++i) {
    for (unsigned mate = 0; mate < (reads.batch->is_pair(i) ? 2U : 1U); ++mate) {
      words += PackedRead::word_count(static_cast<u32>(reads.batch->read(i, mate).bases.size()));
    }
  }
  return words;
}

void pack_reads(ReadSpan reads, u32 seed_salt, u32* words) {
  u32* next = words + reads.count;
  for (std::size_t i = 0; i < reads.count; ++i) {
    const std::size_t read = reads.first + i;
    const bool paired = reads.batch->is_pair(read);
    words[i] = static_cast<u32>(next - words);
    next = pack_read(reads.batch->read(read), seed_salt, paired ? PackedRead::kHasMate : 0, next);
    if (paired) next = pack_read(reads.batch->read(read, 1), seed_salt, 0, next);
  }
  *next = 0;
}

u32 random_seed_of(const ReadView& read, u32 seed_salt) {
  return seed_salt ^ ReadHash::of(read, read.name);
}

}  // namespace gpualign::bowtie1
