// A text of bases, 32 to a 64-bit word, the first in the lowest bits: the layout of a .4 file.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "base/byte_buffer.hpp"
#include "gpualign/bits.hpp"

namespace gpualign::fasta {

static_assert(std::endian::native == std::endian::little, "words are written to files as they are");

constexpr unsigned kWordBases = 32;

GPUALIGN_HD std::uint64_t words_for(std::uint64_t bases) {
  return (bases + kWordBases - 1) / kWordBases;
}

GPUALIGN_HD unsigned base_at(const std::uint64_t* words, std::uint64_t offset) {
  return words[offset / kWordBases] >> (offset % kWordBases * 2) & 3;
}

// The 32 bases from `offset` on. Always reads two words.
GPUALIGN_HD std::uint64_t word_at(const std::uint64_t* words, std::uint64_t offset) {
  const std::uint64_t* word = words + offset / kWordBases;
  const unsigned shift = offset % kWordBases * 2;
  return word[0] >> shift | word[1] << 1 << (63 - shift);
}

GPUALIGN_HD std::uint64_t reverse_bases(std::uint64_t word) {
  return std::uint64_t{reverse_letters(static_cast<std::uint32_t>(word))} << 32 |
         reverse_letters(static_cast<std::uint32_t>(word >> 32));
}

class PackedText {
 public:
  [[nodiscard]] std::uint64_t size() const { return size_; }
  // Whole only after seal().
  [[nodiscard]] const std::uint64_t* words() const {
    return reinterpret_cast<const std::uint64_t*>(bytes_.data());
  }
  // The words of a sealed text, padding included.
  [[nodiscard]] std::uint64_t word_count() const { return bytes_.size() / sizeof(std::uint64_t); }

  void reserve(std::uint64_t bases) { bytes_.reserve(bases / 4 + 2 * sizeof(std::uint64_t)); }
  void clear() {
    bytes_.clear();
    size_ = open_word_ = 0;
  }

  // Appends the first `count` bases of `word`, from 1 to 32.
  void append_word(std::uint64_t word, unsigned count) {
    word &= ~std::uint64_t{0} >> (64 - 2 * count);
    const unsigned used = size_ % kWordBases;
    open_word_ |= word << 2 * used;
    size_ += count;
    if (used + count < kWordBases) return;
    store(open_word_);
    open_word_ = word >> 1 >> (63 - 2 * used);
  }

  // These two take bases [from, from + count) of a sealed text.
  void append(const PackedText& source, std::uint64_t from, std::uint64_t count) {
    for (const std::uint64_t end = from + count; from < end; from += kWordBases) {
      append_word(word_at(source.words(), from), std::min<std::uint64_t>(end - from, kWordBases));
    }
  }
  void append_reversed(const PackedText& source, std::uint64_t from, std::uint64_t count) {
    while (count > 0) {
      const unsigned step = std::min<std::uint64_t>(count, kWordBases);
      count -= step;
      append_word(reverse_bases(word_at(source.words(), from + count)) >> (64 - 2 * step), step);
    }
  }

  // Ends the text with at least 32 Ts. The end of a text sorts after T, so a suffix that is read
  // into this padding never seems smaller than it is.
  void seal() {
    store(open_word_ | ~std::uint64_t{0} << size_ % kWordBases * 2);
    store(~std::uint64_t{0});
  }

 private:
  void store(std::uint64_t word) {
    char* end = bytes_.room(sizeof word);
    std::memcpy(end, &word, sizeof word);
    bytes_.end_at(end + sizeof word);
  }

  ByteBuffer bytes_;
  std::uint64_t size_ = 0;
  std::uint64_t open_word_ = 0;  // the bases past the last whole word
};

}  // namespace gpualign::fasta
