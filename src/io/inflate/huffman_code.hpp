// A canonical Huffman code (RFC 1951, section 3.2.2), built from its code lengths.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace gpualign::inflate {

class HuffmanCode {
 public:
  static constexpr unsigned kLongestCode = 15;
  static constexpr unsigned kMostSymbols = 288;

  struct alignas(8) Word {
    std::uint16_t symbol = kMostSymbols;  // kMostSymbols: no code word matches
    std::uint16_t pattern = 0;            // in the order of the stream: first bit lowest
    std::uint8_t bits = 0;
  };

  // False unless the code is complete, empty or a single bit: what zlib accepts.
  [[nodiscard]] bool assign(std::span<const std::uint8_t> lengths);

  // Shortest first.
  [[nodiscard]] std::span<const Word> words() const { return {words_.data(), word_count_}; }

  // The word that `bits` start with.
  [[nodiscard]] Word decode(std::uint64_t bits) const {
    const Word word = short_words_[bits & short_word_mask_];
    return word.bits != 0 ? word : decode_long_word(bits);
  }

 private:
  static constexpr unsigned kShortWordBits = 9;

  void index_short_words();
  [[nodiscard]] Word decode_long_word(std::uint64_t bits) const;

  // By length. Read as numbers, first bit highest, the words of one length are consecutive.
  std::array<unsigned, kLongestCode + 1> counts_{};
  std::array<unsigned, kLongestCode + 1> first_number_{};
  std::array<unsigned, kLongestCode + 1> first_index_{};
  std::array<Word, kMostSymbols> words_;
  std::size_t word_count_ = 0;
  std::array<Word, 1 << kShortWordBits> short_words_;  // by the bits that start with them
  std::size_t short_word_mask_ = 0;
};

}  // namespace gpualign::inflate
