// Takes a read sixteen bases at a time, and hashes it as both Bowties do to seed its random stream.
// A ReadView may be read past its end.
#pragma once

#include <algorithm>
#include <cstring>

#include "base/word.hpp"
#include "gpualign/bits.hpp"
#include "reads/read_view.hpp"

namespace gpualign {

// In a vector register, on any processor.
using SixteenBytes = u64 __attribute__((vector_size(16)));

inline SixteenBytes load_sixteen(const void* from) {
  SixteenBytes bytes;
  std::memcpy(&bytes, from, sizeof bytes);
  return bytes;
}

inline SixteenBytes mask_of_bytes(std::size_t count) {
  static constexpr u64 kOnesThenZeros[] = {~u64{0}, ~u64{0}, 0, 0};
  return load_sixteen(reinterpret_cast<const char*>(kOnesThenZeros) + 16 -
                      std::min<std::size_t>(count, 16));
}

// With zeros past the end of the text.
inline SixteenBytes sixteen_bytes(std::string_view text, std::size_t at) {
  return load_sixteen(text.data() + at) & mask_of_bytes(text.size() - at);
}

// Of A, C, G, T and N, only N has bit 3; bits 1 to 3 give the others' codes, and N an A.
struct SixteenBases {
  SixteenBytes bytes;

  [[nodiscard]] SixteenBytes is_n() const { return bytes >> 3 & kEachByte; }
  // Two bits for each base.
  [[nodiscard]] u32 letters() const { return gather((bytes >> 1 ^ bytes >> 2) & 3 * kEachByte); }
  [[nodiscard]] u32 ns() const { return gather(is_n()); }

 private:
  static u32 gather(SixteenBytes pairs) {
    pairs = (pairs | pairs >> 6) & 0x000f000f000f000f;
    pairs = (pairs | pairs >> 12) & 0x000000ff000000ff;
    pairs |= pairs >> 24;
    return static_cast<u32>((pairs[0] & 0xffff) | pairs[1] << 16);
  }
};

inline SixteenBytes xor_of_sixteens(std::string_view text) {
  if (text.empty()) return SixteenBytes{};  // an absent mate's view has no bytes behind it
  const std::size_t whole = text.size() / 16 * 16;
  SixteenBytes sum = sixteen_bytes(text, whole);
  for (std::size_t at = 0; at < whole; at += 16) sum ^= load_sixteen(text.data() + at);
  return sum;
}

// Each read's hash is combined with this, which comes from --seed.
inline u32 seed_salt_of(u32 random_seed) {
  return (random_seed + 101) * 90766055;
}

// Every step is linear over XOR, so each text is summed first and decoded once.
inline u32 hash_of(const ReadView& read, std::string_view name) {
  const auto xor_of_fours = [](std::string_view text) {
    const SixteenBytes sum = xor_of_sixteens(text);
    return static_cast<u32>((sum[0] ^ sum[1]) ^ (sum[0] ^ sum[1]) >> 32);
  };
  const u32 of_name = xor_of_fours(name);
  // Bowtie's chars are signed: a high bit spreads over the bytes above it.
  const u32 signs = of_name >> 7 & 0x010101;
  const u32 spread = (signs << 8 ^ signs << 16 ^ signs << 24) * 0xff;
  const SixteenBases bases{xor_of_sixteens(read.bases)};
  const u32 of_bases = bases.letters() ^ bases.ns() << 2;  // N hashes as 4
  return of_name ^ spread ^ of_bases ^ xor_of_fours(read.qualities);
}

}  // namespace gpualign
