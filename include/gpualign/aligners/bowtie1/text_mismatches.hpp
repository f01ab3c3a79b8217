// Compares a read directly with the text.
#pragma once

#include "gpualign/aligners/bowtie1/packed_read.hpp"
#include "gpualign/index/index_view.hpp"

namespace gpualign::bowtie1 {

// Calls `take(offset, quality, text letter)` for each mismatch, from the 5' end, until it
// gives false. True if it never did.
template <typename Take>
GPUALIGN_HD bool for_each_mismatch(const IndexView& index, PackedRead read, bool reverse,
                                   u64 text_offset, const Take& take) {
  const u32 length = read.length();
  for (u32 base = 0; base < length; base += 16) {
    const u32 count = lesser(length - base, u32{16});
    const u32 text =
        reverse ? reverse_letters(letters_at(index.text, text_offset + length - base - count)
                                  << 2 * (16 - count))
                : letters_at(index.text, text_offset + base);
    const u32 letters = read.letters()[base / 16];
    const u32 unequal = text ^ (reverse ? ~letters : letters);
    u32 mismatches = (unequal | unequal >> 1) & 0x55555555 & first_letters(count);
    GPUALIGN_ROLLED
    for (u32 i = 0; read.has(PackedRead::kHasN) && i < count; ++i) {
      if ((read.quality_byte(base + i) & PackedRead::kIsN) != 0) mismatches |= u32{1} << 2 * i;
    }
    for (; mismatches != 0; mismatches &= mismatches - 1) {
      const u32 bit = lowest_bit(mismatches);
      const u32 offset = base + bit / 2;
      if (!take(offset, read.quality_byte(offset) & ~PackedRead::kIsN, text >> bit & 3)) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace gpualign::bowtie1
