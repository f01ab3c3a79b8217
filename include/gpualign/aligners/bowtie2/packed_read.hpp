// A read or pair as the search takes it. The host has evaluated the functions of the read length
// and turned qualities into penalties, so both processors work from the same integers.
#pragma once

#include "gpualign/aligners/bowtie2/settings.hpp"

namespace gpualign::bowtie2 {

struct PackedBase {
  u32 letter;
  u32 penalty;  // against any other letter of A, C, G and T
};

// Sixteen rows, two bits for each.
struct alignas(8) LetterWord {
  static constexpr u32 kRows = 16;
  static constexpr u32 kLowBits = 0x55555555;

  u32 letters;  // A for an N
  u32 ns;       // the lower bit

  // The lower bit of each row where two words of letters differ.
  static GPUALIGN_HD u32 differences(u32 a, u32 b) { return ((a ^ b) | (a ^ b) >> 1) & kLowBits; }
};

struct PackedMate {
  u16 length;
  u16 n_ceiling;
  u32 seed_interval;
  i16 floor;  // the lowest score accepted
  u8 largest_penalty;
  bool filtered;

  // Its data are the letters of the forward strand, those of the reverse strand, and a byte of
  // penalty for each base. A spare word follows the letters, for loads that start within one.
  [[nodiscard]] GPUALIGN_HD u32 strand_words() const {
    return (length + LetterWord::kRows - 1) / LetterWord::kRows + 1;
  }
  [[nodiscard]] GPUALIGN_HD u32 data_words() const {
    return length == 0 ? 0 : 2 * strand_words() + (length + 7) / sizeof(LetterWord);
  }
};

// The data of mate 1 follow, then those of mate 2.
struct alignas(LetterWord) PackedRead {
  u32 random_seed;
  PackedMate mates[2];  // an unpaired read has a second mate of length 0

  [[nodiscard]] GPUALIGN_HD bool is_pair() const { return mates[1].length != 0; }
  [[nodiscard]] GPUALIGN_HD const LetterWord* data(u32 mate) const {
    return reinterpret_cast<const LetterWord*>(this + 1) + (mate == 0 ? 0 : mates[0].data_words());
  }
};

// Up to 32 rows in the order in which the index takes them: the last in the lowest bits.
struct Letters {
  u64 letters;
  u64 ns;
};

// A read as it would lie along the forward strand. Its positions are called rows.
struct OrientedRead {
  const LetterWord* words;
  const u8* penalties;  // from the 5' end
  u32 length;
  bool reverse;

  static GPUALIGN_HD OrientedRead of(const PackedMate& mate, const LetterWord* data, bool reverse) {
    const u64 words = mate.strand_words();
    return {data + (reverse ? words : 0), reinterpret_cast<const u8*>(data + 2 * words),
            mate.length, reverse};
  }

  [[nodiscard]] GPUALIGN_HD u32 letter(u32 row) const {
    const LetterWord word = words[row / LetterWord::kRows];
    const u32 shift = row % LetterWord::kRows * 2;
    return (word.letters >> shift & 3) | (word.ns >> shift & 1) * kN;
  }
  [[nodiscard]] GPUALIGN_HD u32 penalty(u32 row) const {
    return penalties[reverse ? length - 1 - row : row];
  }
  GPUALIGN_HD PackedBase operator[](u32 row) const { return {letter(row), penalty(row)}; }

  // The sixteen rows from this one on.
  [[nodiscard]] GPUALIGN_HD LetterWord word_at(u32 row) const {
    const LetterWord low = words[row / LetterWord::kRows];
    const LetterWord high = words[row / LetterWord::kRows + 1];
    const u32 shift = row % LetterWord::kRows * 2;
    return {static_cast<u32>((u64{high.letters} << 32 | low.letters) >> shift),
            static_cast<u32>((u64{high.ns} << 32 | low.ns) >> shift)};
  }

  // From 1 to 32 rows.
  [[nodiscard]] GPUALIGN_HD Letters letters(u32 first_row, u32 count) const {
    const LetterWord first = word_at(first_row);
    const LetterWord second =
        count > LetterWord::kRows ? word_at(first_row + LetterWord::kRows) : LetterWord{};
    const auto joined = [count](u32 a, u32 b) {
      return (u64{reverse_letters(a)} << 32 | reverse_letters(b)) >> (64 - 2 * count);
    };
    return {joined(first.letters, second.letters),
            (first.ns | second.ns) == 0 ? 0 : joined(first.ns, second.ns)};
  }
};

GPUALIGN_HD i32 column_score(const Scoring& scoring, PackedBase base, u32 reference_letter) {
  if (reference_letter == kN) return -scoring.n_penalty;
  return base.letter == reference_letter ? scoring.bonus : -static_cast<i32>(base.penalty);
}

}  // namespace gpualign::bowtie2
