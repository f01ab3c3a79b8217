// A set of positions in a read, as the bits of a few machine words.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace gpualign::trimming {

// The loops are unrolled so that a set lives in registers.
template <int kWords>
struct PositionSet {
  static constexpr int kCapacity = 64 * kWords;

  // 0 to count - 1.
  [[nodiscard]] static PositionSet below(int count) {
    return make([count](int i) {
      const int bits = std::max(0, count - 64 * i);
      return bits >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bits) - 1;
    });
  }

  // Every position moved one to the right.
  [[nodiscard]] PositionSet next() const {
    return make([this](int i) { return words[i] << 1 | (i > 0 ? words[i - 1] >> 63 : 0); });
  }

  PositionSet operator&(const PositionSet& other) const {
    return make([&](int i) { return words[i] & other.words[i]; });
  }
  PositionSet operator|(const PositionSet& other) const {
    return make([&](int i) { return words[i] | other.words[i]; });
  }

  PositionSet operator~() const {
    return make([this](int i) { return ~words[i]; });
  }

  // The 64 positions that end with `last`, which becomes the top bit.
  [[nodiscard]] std::uint64_t word_ending_at(unsigned last) const {
    const unsigned word = kWords == 1 ? 0 : last / 64;
    const std::uint64_t lower = word > 0 ? words[word - 1] >> 1 >> last % 64 : 0;
    return words[word] << (63 - last % 64) | lower;
  }

  [[nodiscard]] bool empty() const {
    std::uint64_t any = 0;
#pragma GCC unroll 8
    for (int i = 0; i < kWords; ++i) any |= words[i];
    return any == 0;
  }

  [[nodiscard]] bool has_several() const {
    int count = 0;
#pragma GCC unroll 8
    for (int i = 0; i < kWords; ++i) count += (words[i] != 0) + ((words[i] & (words[i] - 1)) != 0);
    return count > 1;
  }

  [[nodiscard]] bool has(unsigned position) const {
    return (words[kWords == 1 ? 0 : position / 64] >> position % 64 & 1) != 0;
  }

  // kCapacity if it is empty.
  [[nodiscard]] int first() const {
    int position = kCapacity;
#pragma GCC unroll 8
    for (int i = kWords - 1; i >= 0; --i) {
      if (words[i] != 0) position = 64 * i + std::countr_zero(words[i]);
    }
    return position;
  }

  void erase(unsigned position) {
    words[position / 64] &= ~(std::uint64_t{1} << position % 64);
  }

  template <typename WordAt>
  [[nodiscard]] static PositionSet make(const WordAt& word_at) {
    PositionSet set;
#pragma GCC unroll 8
    for (int i = 0; i < kWords; ++i) set.words[i] = word_at(i);
    return set;
  }

  std::array<std::uint64_t, kWords> words;
};

}  // namespace gpualign::trimming
