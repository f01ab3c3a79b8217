// Writes the fields of records, many bytes at a time. Each function takes the position to
// write at and gives the end of what it wrote. It may read and write up to ByteBuffer::kSlack bytes
// past the ends of its input and its output.
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>

#include "base/byte_buffer.hpp"
#include "base/word.hpp"

namespace gpualign::records {

using Word = std::uint64_t;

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

// For 0 to 999: three digits in the low bytes and, in the top one, how many are leading zeros.
inline constexpr auto kDigitGroups = [] {
  std::array<std::uint32_t, 1000> groups{};
  for (std::uint32_t n = 0; n < groups.size(); ++n) {
    const std::uint32_t zeros = (n < 10) + (n < 100);
    groups[n] = ('0' + n / 100) | ('0' + n / 10 % 10) << 8 | ('0' + n % 10) << 16 | zeros << 24;
  }
  return groups;
}();

inline char* put_leading_digits(char* out, std::uint32_t value) {
  const std::uint32_t zeros = kDigitGroups[value] >> 24;
  put_binary(out, kDigitGroups[value] >> 8 * zeros);
  return out + 3 - zeros;
}

inline char* put_three_digits(char* out, std::uint32_t value) {
  return put_binary(out, kDigitGroups[value]) - 1;
}

[[gnu::noinline]] inline char* put_huge_number(char* out, std::uint64_t value) {
  return std::to_chars(out, out + std::numeric_limits<std::uint64_t>::digits10 + 1, value).ptr;
}

inline char* put_number(char* out, std::uint64_t value) {
  const auto low = static_cast<std::uint32_t>(value);
  if (value < 1000) return put_leading_digits(out, low);
  if (value >= 1'000'000'000) return put_huge_number(out, value);
  const std::uint32_t thousands = low / 1000;
  out = thousands < 1000
            ? put_leading_digits(out, thousands)
            : put_three_digits(put_leading_digits(out, thousands / 1000), thousands % 1000);
  return put_three_digits(out, low % 1000);
}

// Sixteen bytes in a vector register, on any processor.
using Block = std::uint8_t __attribute__((vector_size(16)));

inline Block load_block(const char* from) {
  Block block;
  std::memcpy(&block, from, sizeof block);
  return block;
}

inline Block reversed(Block block) {
#ifdef __SSE2__
  // SSE2 shuffles no bytes: reverse the 16-bit lanes, then swap the bytes of each.
  __m128i lanes = _mm_shuffle_epi32(std::bit_cast<__m128i>(block), 0x4e);
  lanes = _mm_shufflehi_epi16(_mm_shufflelo_epi16(lanes, 0x1b), 0x1b);
  return std::bit_cast<Block>(_mm_or_si128(_mm_slli_epi16(lanes, 8), _mm_srli_epi16(lanes, 8)));
#else
  const auto [low, high] = std::bit_cast<std::array<Word, 2>>(block);
  return std::bit_cast<Block>(std::array{__builtin_bswap64(high), __builtin_bswap64(low)});
#endif
}

// Of A, C, G, T or N, or of a Block of them. Bit 1 is clear only in A and T.
template <typename Bases>
Bases complement(Bases bases) {
  return (bases & 2) == 0 ? bases ^ ('A' ^ 'T') : bases == 'N' ? bases : bases ^ ('C' ^ 'G');
}

template <typename Map>
char* put_reversed(char* out, std::string_view text, Map map) {
  const std::size_t size = text.size();
  const Block last = reversed(map(load_block(text.data())));
  if (size < sizeof(Block)) {
    const auto bytes = std::bit_cast<std::array<char, sizeof(Block)>>(last);
    return std::copy(bytes.end() - size, bytes.end(), out);
  }
  for (std::size_t done = 0; done < size - sizeof(Block); done += sizeof(Block)) {
    put_binary(out + done, reversed(map(load_block(text.data() + size - done - sizeof(Block)))));
  }
  return put_binary(out + size - sizeof(Block), last);
}

// Both as on the reference's forward strand.
inline char* put_bases(char* out, std::string_view bases, bool reverse) {
  return reverse ? put_reversed(out, bases, [](Block block) { return complement(block); })
                 : put_text(out, bases);
}

inline char* put_qualities(char* out, std::string_view qualities, bool reverse) {
  return reverse ? put_reversed(out, qualities, [](Block block) { return block; })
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

}  // namespace gpualign::records
