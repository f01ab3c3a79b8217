// Eight bytes of text in one number, the first in its lowest byte.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace gpualign {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::uint64_t kEachByte = 0x0101010101010101;

inline std::uint64_t load_word(const char* from) {
  std::uint64_t word = 0;
  std::memcpy(&word, from, sizeof word);
  return word;
}

}  // namespace gpualign
