// gzip's CRC-32, computed in parts. The remainder is linear in the message, so each part's is
// multiplied by x to the number of bits that follow it, and the products are added.
#pragma once

#include "gpualign/deflate/block.hpp"

namespace gpualign::deflate {

// Polynomials have x^0 in the highest bit.
GPUALIGN_HD u32 crc_times_x(u32 value) {
  return (value >> 1) ^ ((value & 1) != 0 ? 0xEDB88320U : 0);
}

GPUALIGN_HD u32 crc_product(u32 a, u32 b) {
  u32 product = 0;
  for (; a != 0; a <<= 1, b = crc_times_x(b)) product ^= (a >> 31) != 0 ? b : 0;
  return product;
}

GPUALIGN_HD u32 crc_followed_by(u32 remainder, u32 bytes) {
  for (u32 power = 0x80000000U >> 8; bytes != 0; bytes >>= 1, power = crc_product(power, power)) {
    if ((bytes & 1) != 0) remainder = crc_product(remainder, power);
  }
  return remainder;
}

struct Crc32 {
  u32 table[256];
  u32 value;

  // `plain` is not empty.
  template <typename Team>
  GPUALIGN_HD void compute(const Team& team, const Plain& plain) {
    constexpr u32 kPartBytes = 256;
    team.for_each(256, [&](u32 byte) {
      u32 remainder = byte;
      for (u32 bit = 0; bit < 8; ++bit) remainder = crc_times_x(remainder);
      table[byte] = remainder;
      if (byte == 0) value = ~0U;
    });
    team.for_each((plain.size + kPartBytes - 1) / kPartBytes, [&](u32 part) {
      const u32 end = lesser((part + 1) * kPartBytes, plain.size);
      u32 remainder = part == 0 ? ~0U : 0;
      for (u32 at = part * kPartBytes; at < end; at += 4) {
        u32 word = plain.words[at / 4];
        for (u32 left = lesser(4U, end - at); left > 0; --left, word >>= 8) {
          remainder = table[(remainder ^ word) & 0xff] ^ (remainder >> 8);
        }
      }
      shared_xor(value, crc_followed_by(remainder, plain.size - end));
    });
  }
};

}  // namespace gpualign::deflate
