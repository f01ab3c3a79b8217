// Bit tricks that compile to single instructions on both processors.
#pragma once

#include <cstdint>

#include "gpualign/host_device.hpp"

namespace gpualign {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;

inline constexpr u32 kUnlimited = ~u32{0};

#ifdef __CUDA_ARCH__
inline constexpr bool kOnGpu = true;
#else
inline constexpr bool kOnGpu = false;
#endif

template <typename T>
GPUALIGN_HD T lesser(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
GPUALIGN_HD T greater(T a, T b) {
  return a < b ? b : a;
}

GPUALIGN_HD u32 popcount(u64 bits) {
#ifdef __CUDA_ARCH__
  return __popcll(bits);
#else
  return __builtin_popcountll(bits);
#endif
}

GPUALIGN_HD u32 popcount(u32 bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

// `bits` must not be 0.
GPUALIGN_HD u32 floor_log2(u32 bits) {
#ifdef __CUDA_ARCH__
  return 31 - __clz(bits);
#else
  return 31 - __builtin_clz(bits);
#endif
}

// `bits` must not be 0.
GPUALIGN_HD u32 lowest_bit(u32 bits) {
  return floor_log2(bits & (0 - bits));
}

// Reverses the order of sixteen 2-bit letters.
GPUALIGN_HD u32 reverse_letters(u32 letters) {
#ifdef __CUDA_ARCH__
  letters = __byte_perm(letters, 0, 0x0123);
#else
  letters = __builtin_bswap32(letters);
#endif
  letters = (letters >> 4 & 0x0f0f0f0f) | (letters & 0x0f0f0f0f) << 4;
  return (letters >> 2 & 0x33333333) | (letters & 0x33333333) << 2;
}

// The mask of the first `count` letters, 1 to 16, of a word.
GPUALIGN_HD u32 first_letters(u32 count) {
  return ~u32{0} >> (32 - 2 * count);
}

// Letter `index` of a packed string.
GPUALIGN_HD u32 letter_at(const u32* packed, u64 index) {
  return packed[index / 16] >> (index % 16 * 2) & 3;
}

// Sixteen letters of a packed string, from `index` on. Reads one word past the one that holds it.
GPUALIGN_HD u32 letters_at(const u32* packed, u64 index) {
  const u32* words = packed + index / 16;
  return static_cast<u32>((u64{words[1]} << 32 | words[0]) >> (index % 16 * 2));
}

}  // namespace gpualign
