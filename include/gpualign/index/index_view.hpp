// The index as plain memory, and the few questions that the search asks of it.
// `Row` is u32 for .ebwt and .bt2, and u64 for the large kinds. Letters are A=0, C=1, G=2, T=3.
#pragma once

#include "gpualign/index/fragment_view.hpp"

namespace gpualign {

// 64 rows of the BWT in one memory sector.
struct alignas(32) BwtBlock {
  static constexpr u32 kRows = 64;

  u32 next_rows[4];  // per letter, where the block's first row maps to; low 32 bits
  u64 low_bits;      // bit i belongs to the letter of row i; `$` is stored as A
  u64 high_bits;

  // Field by field: a choice between the two as wholes would move both out of a GPU's registers.
  static GPUALIGN_HD BwtBlock either(bool takes_first, const BwtBlock& first,
                                     const BwtBlock& second) {
    const auto pick = [takes_first](auto a, auto b) { return takes_first ? a : b; };
    return {{pick(first.next_rows[0], second.next_rows[0]),
             pick(first.next_rows[1], second.next_rows[1]),
             pick(first.next_rows[2], second.next_rows[2]),
             pick(first.next_rows[3], second.next_rows[3])},
            pick(first.low_bits, second.low_bits),
            pick(first.high_bits, second.high_bits)};
  }
};

// Large indexes keep the whole next_rows at every 2^20th row.
inline constexpr u32 kSuperblockShift = 20;

// The rows that begin with some string.
template <typename Row>
struct alignas(2 * sizeof(Row)) Range {
  Row top;
  Row end;

  [[nodiscard]] GPUALIGN_HD Row size() const { return end - top; }
};

// A value per letter. Named fields, because a GPU cannot index an array in registers.
template <typename Row>
struct PerLetter {
  Row a, c, g, t;

  GPUALIGN_HD Row operator[](u32 letter) const {
    return (letter & 2) != 0 ? ((letter & 1) != 0 ? t : g) : ((letter & 1) != 0 ? c : a);
  }
};

// The table for strings of `length` letters follows those for shorter ones, from length 1. A
// string's number has the first letter that the search eats in its lowest bits.
GPUALIGN_HD u32 kmer_table_start(u32 length) {
  return 0x55555554U & first_letters(length);
}

struct BwtView {
  const BwtBlock* blocks = nullptr;
  const u64* superblocks = nullptr;
  const void* samples = nullptr;  // Row: the text offset of every 2^sample_shift-th row
  const void* kmers = nullptr;    // Range<Row>
  u64 dollar_row = 0;
  u32 sample_shift = 0;

  [[nodiscard]] GPUALIGN_HD BwtBlock block_of(u64 row) const {
    const BwtBlock* block = blocks + row / BwtBlock::kRows;
#ifdef __CUDA_ARCH__
    // Two wide loads that leave the L1 cache to the search state: a block is rarely needed twice.
    BwtBlock copy;
    asm("ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
        : "=r"(copy.next_rows[0]), "=r"(copy.next_rows[1]), "=r"(copy.next_rows[2]),
          "=r"(copy.next_rows[3])
        : "l"(block));
    asm("ld.global.nc.L1::no_allocate.v2.u64 {%0, %1}, [%2 + 16];"
        : "=l"(copy.low_bits), "=l"(copy.high_bits)
        : "l"(block));
    return copy;
#else
    return *block;
#endif
  }

  // Where `row`, which `block` holds, maps to when each letter is put in front.
  template <typename Row>
  [[nodiscard]] GPUALIGN_HD PerLetter<Row> next_rows(const BwtBlock& block, Row row) const {
    const u32 before = static_cast<u32>(row) % BwtBlock::kRows;
    const u64 earlier = (u64{1} << before) - 1;
    const u32 c_or_t = popcount(block.low_bits & earlier);
    const u32 g_or_t = popcount(block.high_bits & earlier);
    const u32 t = popcount(block.low_bits & block.high_bits & earlier);
    const u32 dollars = static_cast<Row>(row - 1 - static_cast<Row>(dollar_row)) < before ? 1 : 0;
    const PerLetter<u32> low{block.next_rows[0] + before - c_or_t - g_or_t + t - dollars,
                             block.next_rows[1] + c_or_t - t, block.next_rows[2] + g_or_t - t,
                             block.next_rows[3] + t};
    if constexpr (sizeof(Row) == sizeof(u32)) {
      return low;
    } else {
      const u64* base = superblocks + (row >> kSuperblockShift) * 4;
      return {widen(base[0], low.a), widen(base[1], low.c), widen(base[2], low.g),
              widen(base[3], low.t)};
    }
  }

  template <typename Row>
  [[nodiscard]] GPUALIGN_HD PerLetter<Row> next_rows(Row row) const {
    return next_rows(block_of(row), row);
  }

  // The same for one letter, which is cheaper.
  template <typename Row>
  [[nodiscard]] GPUALIGN_HD Row next_row(const BwtBlock& block, Row row, u32 letter) const {
    const u32 before = static_cast<u32>(row) % BwtBlock::kRows;
    const u64 equal = (block.low_bits ^ (u64{letter & 1} - 1)) &
                      (block.high_bits ^ (u64{letter >> 1} - 1)) & ((u64{1} << before) - 1);
    const bool has_dollar =
        letter == 0 && static_cast<Row>(row - 1 - static_cast<Row>(dollar_row)) < before;
    const PerLetter<u32> firsts{block.next_rows[0], block.next_rows[1], block.next_rows[2],
                                block.next_rows[3]};
    const u32 low = firsts[letter] + popcount(equal) - (has_dollar ? 1 : 0);
    if constexpr (sizeof(Row) == sizeof(u32)) {
      return low;
    } else {
      return widen(superblocks[(row >> kSuperblockShift) * 4 + letter], low);
    }
  }

  // The letter before the suffix of `row`, which `block` holds.
  static GPUALIGN_HD u32 letter_of(const BwtBlock& block, u64 row) {
    const u32 bit = static_cast<u32>(row) % BwtBlock::kRows;
    return static_cast<u32>((block.low_bits >> bit & 1) | (block.high_bits >> bit & 1) << 1);
  }

  // The row of the suffix that starts one letter earlier. Not for the `$` row.
  template <typename Row>
  [[nodiscard]] GPUALIGN_HD Row step_back(Row row) const {
    const BwtBlock block = block_of(row);
    return next_rows(block, row)[letter_of(block, row)];
  }

  [[nodiscard]] GPUALIGN_HD bool is_sampled(u64 row) const {
    return (row & ((u64{1} << sample_shift) - 1)) == 0;
  }

  template <typename Row>
  [[nodiscard]] GPUALIGN_HD const Row* sample_of(Row row) const {
    return static_cast<const Row*>(samples) + (row >> sample_shift);
  }

  template <typename Row>
  [[nodiscard]] GPUALIGN_HD const Range<Row>* kmer_range(u32 letters, u32 length) const {
    return static_cast<const Range<Row>*>(kmers) + kmer_table_start(length) +
           (letters & first_letters(length));
  }

 private:
  static GPUALIGN_HD u64 widen(u64 base, u32 low) {
    return base + (low - static_cast<u32>(base));
  }
};

struct IndexView {
  BwtView halves[2];  // forward, mirror
  u64 text_length = 0;
  const u32* text = nullptr;            // packed; only for pairs
  const u32* reference_ends = nullptr;  // the position after the last base: no trailing gap
  FragmentView fragments;
  u32 kmer_length = 0;
  u32 ftab_chars = 0;  // Bowtie's own table is not loaded, but its depth shows in the output
  bool large = false;

  // Fills the four entries of the table for `length` that extend the string `shorter`.
  template <typename Row>
  GPUALIGN_HD void extend_kmer(const BwtView& bwt, Range<Row>* tables, u32 length,
                               u32 shorter) const {
    const Range<Row> range = length == 1 ? Range<Row>{0, static_cast<Row>(text_length + 1)}
                                         : tables[kmer_table_start(length - 1) + shorter];
    const PerLetter<Row> tops = bwt.next_rows(range.top);
    const PerLetter<Row> ends = bwt.next_rows(range.end);
    Range<Row>* table = tables + kmer_table_start(length);
    for (u32 letter = 0; letter < 4; ++letter) {
      table[letter << 2 * (length - 1) | shorter] = {tops[letter], ends[letter]};
    }
  }

  [[nodiscard]] u64 row_bytes() const { return large ? sizeof(u64) : sizeof(u32); }
  [[nodiscard]] u64 kmer_table_bytes(u32 length) const {
    return u64{kmer_table_start(length + 1)} * 2 * row_bytes();
  }
};

// Calls `body` with a value of the index's row type.
template <typename Body>
auto with_row_type(bool large, const Body& body) {
  return large ? body(u64{}) : body(u32{});
}

}  // namespace gpualign
