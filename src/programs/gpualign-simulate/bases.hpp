// Making and changing runs of the letters A, C, G and T.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "programs/gpualign-simulate/random.hpp"

namespace gpualign::simulate {

// Bits 1 and 2 of these letters' ASCII codes are their places here; complements are two apart.
inline constexpr std::string_view kLettersByCodeBits = "ACTG";

[[nodiscard]] inline char rotate_base(char base, unsigned steps) {
  return kLettersByCodeBits[((static_cast<unsigned>(base) >> 1) + steps) & 3];
}

[[nodiscard]] inline char other_base(char base, Random& random) {
  return rotate_base(base, random.between(1, 3));
}

inline void reverse_complement(std::span<char> bases) {
  std::reverse(bases.begin(), bases.end());
  for (char& base : bases) base = rotate_base(base, 2);
}

// 41% G and C, as in the human genome.
inline void fill_random(std::span<char> bases, Random& random) {
  static constexpr auto kBaseByByte = [] {
    std::array<char, 256> table{};
    for (unsigned byte = 0; byte < table.size(); ++byte) {
      table[byte] = (byte < 106 ? "GC" : "AT")[byte & 1];
    }
    return table;
  }();
  for (std::size_t start = 0; start < bases.size(); start += 8) {
    std::uint64_t bits = random.next();
    for (char& base : bases.subspan(start, std::min<std::size_t>(8, bases.size() - start))) {
      base = kBaseByByte[bits & 0xff];
      bits >>= 8;
    }
  }
}

// Substitutes each base with probability `divergence`.
inline void mutate(std::span<char> bases, double divergence, Random& random) {
  const auto threshold = static_cast<std::uint64_t>(divergence * 0x10000);
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < bases.size(); ++i, bits >>= 16) {
    if (i % 4 == 0) bits = random.next();
    if ((bits & 0xffff) < threshold) bases[i] = other_base(bases[i], random);
  }
}

}  // namespace gpualign::simulate
