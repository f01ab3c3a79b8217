#pragma once

#include "gpualign/bits.hpp"

namespace gpualign::bowtie1 {

// A read as the search takes it, a run of words:
//   0   its random seed
//   1   its length in the low 16 bits, and the flags below
//   ... its letters from the 5' end, 16 to a word, with N stored as A
//   ... a byte a base: its Phred quality, plus kIsN
// Mate 2 follows mate 1.
class PackedRead {
 public:
  static constexpr u32 kHeaderWords = 2;
  static constexpr u32 kHasN = 1 << 16;
  static constexpr u32 kHasFreeMismatch = 1 << 17;  // some quality is below kLeastCharged
  static constexpr u32 kHasMate = 1 << 18;
  static constexpr u32 kIsN = 0x80;
  static constexpr u32 kLeastCharged = 5;

  static constexpr GPUALIGN_HD u32 letter_words(u32 length) { return (length + 15) / 16; }
  static constexpr GPUALIGN_HD u32 word_count(u32 length) {
    return kHeaderWords + letter_words(length) + (length + 3) / 4;
  }

  PackedRead() = default;
  GPUALIGN_HD explicit PackedRead(const u32* words) : words_(words), shape_(words[1]) {}

  [[nodiscard]] GPUALIGN_HD u32 random_seed() const { return words_[0]; }
  [[nodiscard]] GPUALIGN_HD u32 length() const { return shape_ & 0xffff; }
  [[nodiscard]] GPUALIGN_HD bool has(u32 flag) const { return (shape_ & flag) != 0; }
  [[nodiscard]] GPUALIGN_HD const u32* letters() const { return words_ + kHeaderWords; }
  [[nodiscard]] GPUALIGN_HD u32 quality_byte(u32 offset) const {
    return reinterpret_cast<const u8*>(letters() + letter_words(length()))[offset];
  }

  // Called on mate 1: itself for 0, mate 2 for 1.
  [[nodiscard]] GPUALIGN_HD PackedRead mate(u32 which) const {
    return which == 0 ? *this : PackedRead(words_ + word_count(length()));
  }

  // The first 16 of the first `count` letters, taken backwards from the last of them.
  [[nodiscard]] GPUALIGN_HD u32 letters_backwards(u32 count) const {
    return reverse_letters(count >= 16 ? letters_at(letters(), count - 16)
                                       : letters()[0] << 2 * (16 - count));
  }

 private:
  const u32* words_ = nullptr;
  u32 shape_ = 0;
};

}  // namespace gpualign::bowtie1
