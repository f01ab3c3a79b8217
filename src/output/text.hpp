// Writes the fields of records, eight or more bytes at a time. Each function takes the position to
// write at and gives the end of what it wrote. It may read and write up to ByteBuffer::kSlack bytes
// past the ends of its input and its output.
#pragma once

#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "gpualign/byte_buffer.hpp"

namespace gpualign::output {

static_assert(std::endian::native == std::endian::little);

using Word = std::uint64_t;
inline constexpr Word kEachByte = 0x0101010101010101;

inline Word load_word(const char* from) {
  Word word = 0;
  std::memcpy(&word, from, sizeof word);
  return word;
}

template <typename T>
char* put_binary(char* out, T value) {
  std::memcpy(out, &value, sizeof value);
  return out + sizeof value;
}

template <std::size_t kSize>
char* put_literal(char* out, const char (&text)[kSize]) {
  std::memcpy(out, text, kSize);
  return out + kSize - 1;
}

inline char* put_text(char* out, std::string_view text) {
  constexpr std::size_t kStride = ByteBuffer::kSlack / 2;
  for (std::size_t done = 0; done < text.size(); done += kStride) {
    std::memcpy(out + done, text.data() + done, kStride);
  }
  return out + text.size();
}

// The digits of a value below 10^8, one a byte, the leading one lowest. Each step halves every
// lane by a multiplication that stands for a division.
inline Word spread_digits(Word value) {
  const Word fours = value / 10000 | value % 10000 << 32;
  const Word high_twos = (fours * 10486 >> 20) & 0x0000007f0000007f;
  const Word twos = high_twos | (fours - 100 * high_twos) << 16;
  const Word tens = (twos * 103 >> 10) & 0x000f000f000f000f;
  return tens | (twos - 10 * tens) << 8;
}

// Has no branch on the count of digits, which varies from position to position.
inline char* put_number(char* out, std::uint64_t value) {
  constexpr std::uint64_t kEightDigits = 100'000'000;
  constexpr std::size_t kMostDigits = 20;
  constexpr Word kZeros = kEachByte * '0';
  if (value >= 100 * kEightDigits) return std::to_chars(out, out + kMostDigits, value).ptr;
  const Word high = value / kEightDigits;
  const Word low = spread_digits(value % kEightDigits);
  const unsigned high_digits = (high > 0) + (high > 9);
  put_binary(out, ((high / 10 | high % 10 << 8) | kZeros) >> (high > 9 ? 0 : 8));
  const unsigned zeros = std::countr_zero(low | Word{1} << 56 | (high > 0)) / 8;
  return put_binary(out + high_digits, (low | kZeros) >> 8 * zeros) - zeros;
}

// For values that mostly have one or two digits.
inline char* put_small_number(char* out, std::uint64_t value) {
  if (value > 99) return put_number(out, value);
  const auto small = static_cast<unsigned>(value);
  const unsigned one_digit = small < 10;
  const unsigned digits = (small / 10 | small % 10 << 8 | '0' * 0x101) >> 8 * one_digit;
  return put_binary(out, static_cast<std::uint16_t>(digits)) - one_digit;
}

// Of each byte, which must be A, C, G, T or N. Bit 1 is clear only in A and T, which differ by
// 0x15; bit 3 is set only in N; C and G differ by 4.
inline Word complement(Word bases) {
  const Word not_a_or_t = bases >> 1 & kEachByte;
  const Word is_n = bases >> 3 & kEachByte;
  return bases ^ (not_a_or_t ^ kEachByte) * 0x15 ^ (not_a_or_t ^ is_n) << 2;
}

template <typename Map>
char* put_reversed(char* out, std::string_view text, Map map) {
  std::size_t left = text.size();
  for (; left >= sizeof(Word); left -= sizeof(Word)) {
    out = put_binary(out, __builtin_bswap64(map(load_word(text.data() + left - sizeof(Word)))));
  }
  if (left > 0) put_binary(out, __builtin_bswap64(map(load_word(text.data()))) >> (64 - 8 * left));
  return out + left;
}

// Both as on the reference's forward strand.
inline char* put_bases(char* out, std::string_view bases, bool reverse) {
  return reverse ? put_reversed(out, bases, [](Word word) { return complement(word); })
                 : put_text(out, bases);
}

inline char* put_qualities(char* out, std::string_view qualities, bool reverse) {
  return reverse ? put_reversed(out, qualities, [](Word word) { return word; })
                 : put_text(out, qualities);
}

// Where the first blank or control byte is, or else the size.
inline std::size_t find_blank_or_control(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); at += sizeof(Word)) {
    const Word word = load_word(text.data() + at);
    const Word low_bytes = (word - kEachByte * '!') & ~word & kEachByte * 0x80;
    if (low_bytes != 0) return std::min(at + std::countr_zero(low_bytes) / 8, text.size());
  }
  return text.size();
}

}  // namespace gpualign::output
