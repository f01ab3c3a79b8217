#include "aligners/bowtie1/read_packing.hpp"

#include <algorithm>
#include <cstring>

#include "aligners/sixteen_bases.hpp"
#include "gpualign/aligners/bowtie1/packed_read.hpp"

namespace gpualign::bowtie1 {
namespace {

constexpr u64 kHighBits = 0x80 * kEachByte;

// A short last group of qualities is written as a whole one.
constexpr std::size_t kOverrunWords = 3;

// Gives the end of the packed read.
[[gnu::flatten]] u32* pack_read(ReadView read, u32 seed_salt, u32 flags, u32* words) {
  const auto length = static_cast<u32>(read.bases.size());
  u32* const letters = words + PackedRead::kHeaderWords;
  u32* const qualities = letters + PackedRead::letter_words(length);
  SixteenBytes ns{};
  SixteenBytes uncharged{};
  for (std::size_t at = 0; at < length; at += 16) {
    const SixteenBytes mask = mask_of_bytes(length - at);
    const SixteenBases bases{load_sixteen(read.bases.data() + at) & mask};
    const SixteenBytes phred =
        (load_sixteen(read.qualities.data() + at) & mask) - (33 * kEachByte & mask);
    const SixteenBytes quality_bytes = phred | bases.is_n() * PackedRead::kIsN;
    letters[at / 16] = bases.letters();
    std::memcpy(qualities + at / 4, &quality_bytes, sizeof quality_bytes);
    ns |= bases.is_n();
    uncharged |= ~((phred | kHighBits) - PackedRead::kLeastCharged * kEachByte) & mask;
  }
  if ((ns[0] | ns[1]) != 0) flags |= PackedRead::kHasN;
  if (((uncharged[0] | uncharged[1]) & kHighBits) != 0) flags |= PackedRead::kHasFreeMismatch;
  words[0] = random_seed_of(read, seed_salt);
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
  std::fill_n(next, kOverrunWords, 0);
}

u32 random_seed_of(const ReadView& read, u32 seed_salt) {
  return seed_salt ^ hash_of(read, read.name);
}

}  // namespace gpualign::bowtie1
