// Two signed 16-bit numbers in a word. On a GPU with DPX each function is one instruction.
#pragma once

#include "gpualign/aligners/bowtie2/settings.hpp"

namespace gpualign::bowtie2::halves {

GPUALIGN_HD u32 of(i32 low, i32 high) {
  return (static_cast<u32>(low) & 0xffff) | static_cast<u32>(high) << 16;
}
GPUALIGN_HD u32 both(i32 value) {
  return of(value, value);
}

// Each four bits of `choice` name a byte of the result, counted from the lowest of `a`.
GPUALIGN_HD u32 choose_bytes(u32 a, u32 b, u32 choice) {
#ifdef __CUDA_ARCH__
  u32 bytes = 0;
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(bytes) : "r"(a), "r"(b), "r"(choice));
#else
  u32 bytes = 0;
  for (u32 i = 0; i < 4; ++i) {
    bytes |= static_cast<u32>((u64{b} << 32 | a) >> 8 * (choice >> 4 * i & 7) & 0xff) << 8 * i;
  }
#endif
  return bytes;
}

GPUALIGN_HD u32 choose_bits(u32 mask, u32 if_set, u32 otherwise) {
#ifdef __CUDA_ARCH__
  // The compiler would spend a register on each `mask & if_set`.
  asm("lop3.b32 %0, %1, %2, %0, 0xca;" : "+r"(otherwise) : "r"(mask), "r"(if_set));
  return otherwise;
#else
  return (mask & if_set) | (~mask & otherwise);
#endif
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 900
// The toolkit's stand-ins for DPX take four times as long. Read as 16-bit floats, the numbers of a
// matrix keep their order, and a negative one is negative or else a NaN, which loses too.
static_assert(2 * (kLargestScore + 1) < 0x7c00);

GPUALIGN_HD u32 max_as_floats(u32 a, u32 b) {
  asm("max.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}

GPUALIGN_HD u32 add_max(u32 a, u32 b, u32 c) {
  constexpr u32 kSigns = 0x80008000;
  return max_as_floats((a + (b & ~kSigns)) ^ (b & kSigns), c);
}

GPUALIGN_HD u32 max(u32 a, u32 b, u32 c) {
  return max_as_floats(max_as_floats(a, b), c);
}
#else
// max(a + b, c). Only `b` may be negative.
GPUALIGN_HD u32 add_max(u32 a, u32 b, u32 c) {
#ifdef __CUDA_ARCH__
  return __viaddmax_s16x2(a, b, c);
#else
  assert(((a | c) & 0x80008000) == 0);
  const auto half = [&](u32 shift) {
    return greater(static_cast<i16>((a >> shift) + (b >> shift)), static_cast<i16>(c >> shift));
  };
  return of(half(0), half(16));
#endif
}

// None may be negative.
GPUALIGN_HD u32 max(u32 a, u32 b, u32 c) {
#ifdef __CUDA_ARCH__
  return __vimax3_s16x2(a, b, c);
#else
  return add_max(a, 0, add_max(b, 0, c));
#endif
}
#endif

}  // namespace gpualign::bowtie2::halves
