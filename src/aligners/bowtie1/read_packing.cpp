// Works on eight bytes at a time; a ReadView may be read past its end.
#include "aligners/bowtie1/read_packing.hpp"

#include <array>
#include <cstring>

#include "gpualign/aligners/bowtie1/packed_read.hpp"

namespace gpualign::bowtie1 {
namespace {

constexpr u64 kOnes = 0x0101010101010101;
constexpr u64 kHighBits = 0x80 * kOnes;

// A short last group of qualities is written as a whole one.
constexpr std::size_t kOverrunWords = 1;

u64 load8(const char* bytes) {
  u64 word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

u64 mask_of_bytes(std::size_t count) {
  return count >= 8 ? ~u64{0} : (u64{1} << 8 * count) - 1;
}

// Gathers the low two bits of each byte.
u32 gather_letters(u64 bytes) {
  bytes = (bytes | bytes >> 6) & 0x000f000f000f000f;
  bytes = (bytes | bytes >> 12) & 0x000000ff000000ff;
  return static_cast<u16>(bytes | bytes >> 24);
}

u32 fold(u64 bytes) {
  return static_cast<u32>(bytes ^ bytes >> 32);
}

u32 hash_name(std::string_view name) {
  u64 bytes = 0;
  for (std::size_t at = 0; at < name.size(); at += 8) {
    bytes ^= load8(name.data() + at) & mask_of_bytes(name.size() - at);
  }
  // Bowtie's chars are signed: a high bit spreads over the bytes above it.
  const u32 hash = fold(bytes);
  u32 spread = 0;
  for (u32 byte = 0; byte < 3; ++byte) {
    if ((hash >> (8 * byte + 7) & 1) != 0) spread ^= ~u32{0} << 8 * (byte + 1);
  }
  return hash ^ spread;
}

// Gives the end of the packed read.
u32* pack_read(const ReadView& read, u32 seed_salt, u32 flags, u32* words) {
  const auto length = static_cast<u32>(read.bases.size());
  char* letters = reinterpret_cast<char*>(words + PackedRead::kHeaderWords);
  char* qualities = letters + PackedRead::letter_words(length) * sizeof(u32);
  if (length > 0) std::memset(qualities - sizeof(u32), 0, sizeof(u32));
  u32 seed = seed_salt ^ hash_name(read.name);
  u64 quality_hash = 0;
  u64 charged = kHighBits;
  for (u32 at = 0; at < length; at += 8) {
    const u64 mask = mask_of_bytes(length - at);
    const u64 bases = load8(read.bases.data() + at) & mask;
    const u64 ascii = load8(read.qualities.data() + at) & mask;
    // Of A, C, G, T and N, only N has bit 3; bits 1 to 3 give the others' codes, and N an A.
    const u64 is_n = bases >> 3 & kOnes;
    const auto packed = static_cast<u16>(gather_letters((bases >> 1 ^ bases >> 2) & 3 * kOnes));
    const u64 phred = ascii - (33 * kOnes & mask);
    const u64 quality_bytes = phred | is_n * PackedRead::kIsN;
    std::memcpy(letters + at / 4, &packed, sizeof packed);
    std::memcpy(qualities + at, &quality_bytes, sizeof quality_bytes);
    seed ^= u32{packed} << at % 16 * 2;
    quality_hash ^= ascii;
    charged &= ((phred | kHighBits) - PackedRead::kLeastCharged * kOnes) | ~mask;
    if (is_n != 0) {
      flags |= PackedRead::kHasN;
      seed ^= gather_letters(is_n) << (at % 16 * 2 + 2);  // N hashes as 4
    }
  }
  if (charged != kHighBits) flags |= PackedRead::kHasFreeMismatch;
  words[0] = seed ^ fold(quality_hash);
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
  std::array<u32, PackedRead::word_count(kMaxReadLength) + kOverrunWords> words;
  pack_read(read, seed_salt, 0, words.data());
  return PackedRead(words.data()).random_seed();
}

}  // namespace gpualign::bowtie1
