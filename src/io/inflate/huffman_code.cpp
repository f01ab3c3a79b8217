#include "io/inflate/huffman_code.hpp"

#include <algorithm>

namespace gpualign::inflate {
namespace {

constexpr std::array<std::uint8_t, 256> kReversedBytes = [] {
  std::array<std::uint8_t, 256> table{};
  for (unsigned byte = 1; byte < table.size(); ++byte) {
    table[byte] = table[byte / 2] >> 1 | (byte & 1) << 7;
  }
  return table;
}();

unsigned reverse_16_bits(std::uint64_t bits) {
  return kReversedBytes[bits & 0xff] << 8 | kReversedBytes[bits >> 8 & 0xff];
}

}  // namespace

bool HuffmanCode::assign(std::span<const std::uint8_t> lengths) {
  counts_.fill(0);
  for (const std::uint8_t length : lengths) ++counts_[length];
  unsigned number = 0;
  word_count_ = 0;
  for (unsigned length = 1; length <= kLongestCode; ++length) {
    number *= 2;
    first_number_[length] = number;
    first_index_[length] = word_count_;
    number += counts_[length];
    word_count_ += counts_[length];
  }
  const bool is_complete = number == 1U << kLongestCode;
  if (!is_complete && (word_count_ > 1 || word_count_ != counts_[1])) return false;

  std::array<unsigned, kLongestCode + 1> taken{};
  for (std::size_t symbol = 0; symbol < lengths.size(); ++symbol) {
    const std::uint8_t length = lengths[symbol];
    if (length == 0) continue;
    const unsigned rank = taken[length]++;
    Word& word = words_[first_index_[length] + rank];
    word.symbol = symbol;
    word.pattern = reverse_16_bits(first_number_[length] + rank) >> (16 - length);
    word.bits = length;
  }
  index_short_words();
  return true;
}

// The table doubles until it is as wide as the next word, so each word is written once.
void HuffmanCode::index_short_words() {
  std::size_t size = 1;
  short_words_[0] = {};
  for (const Word word : words()) {
    if (word.bits > kShortWordBits) break;
    for (; size < std::size_t{1} << word.bits; size *= 2) {
      std::copy_n(short_words_.data(), size, short_words_.data() + size);
    }
    short_words_[word.pattern] = word;
  }
  short_word_mask_ = size - 1;
}

HuffmanCode::Word HuffmanCode::decode_long_word(std::uint64_t bits) const {
  const unsigned number = reverse_16_bits(bits);
  for (unsigned length = kShortWordBits + 1; length <= kLongestCode; ++length) {
    const unsigned rank = (number >> (16 - length)) - first_number_[length];
    if (rank < counts_[length]) return words_[first_index_[length] + rank];
  }
  return {};
}

}  // namespace gpualign::inflate
