// Finds the bases of a read that each of an adapter's letters matches, 16 at a time.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "trimming/pattern.hpp"
#include "trimming/position_set.hpp"

namespace gpualign::trimming {

class LetterFinder {
 public:
  static constexpr std::size_t kMostLetters = 16;  // the IUPAC codes and X

  // By letter: the positions just after a base that it matches.
  template <int kWords>
  using Ends = std::array<PositionSet<kWords>, kMostLetters>;

  [[nodiscard]] static bool suits(const std::vector<Letter>& letters);
  explicit LetterFinder(const std::vector<Letter>& letters);

  template <int kWords>
  void find(std::string_view read, Ends<kWords>& ends) const {
    using Set = PositionSet<kWords>;
    if (unions_.empty()) return find_group(read, groups_[0], ends.data());
    std::array<Set, kGroupSize * kMostGroups> capitals;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      find_group(read, groups_[i], &capitals[kGroupSize * i]);
    }
    const Set bases = Set::below(static_cast<int>(read.size())).next();
    for (std::size_t letter = 0; letter < unions_.size(); ++letter) {
      Set found{};
      for (std::uint32_t rest = unions_[letter].members; rest != 0; rest &= rest - 1) {
        found = found | capitals[std::countr_zero(rest)];
      }
      ends[letter] = unions_[letter].inverted ? bases & ~found : found;
    }
  }

 private:
  static constexpr char kLowerCaseBit = 0x20;
  static constexpr std::size_t kChunk = 16;
  static constexpr std::size_t kGroupSize = 4;
  static constexpr std::size_t kMostGroups = 7;  // for 26 capitals

  // A letter in lower case, repeated.
  struct alignas(kChunk) Wanted {
    std::array<char, kChunk> bytes{};
  };
  using Group = std::array<Wanted, kGroupSize>;

  // What a wildcard matches: some of the groups' letters, or everything but those.
  struct Union {
    std::uint32_t members = 0;
    bool inverted = false;
  };

  // Bit i tells whether byte i is that letter, in either case.
  static unsigned compare(const char* chunk, const Wanted& wanted) {
#ifdef __SSE2__
    const __m128i lower = _mm_or_si128(_mm_loadu_si128(reinterpret_cast<const __m128i*>(chunk)),
                                       _mm_set1_epi8(kLowerCaseBit));
    return _mm_movemask_epi8(_mm_cmpeq_epi8(lower, *reinterpret_cast<const __m128i*>(&wanted)));
#else
    unsigned bits = 0;
    for (unsigned i = 0; i < kChunk; ++i)
      bits |= ((chunk[i] | kLowerCaseBit) == wanted.bytes[i]) << i;
    return bits;
#endif
  }

  template <int kWords>
  static void find_group(std::string_view read, const Group& group, PositionSet<kWords>* ends) {
    static_assert(std::endian::native == std::endian::little);
    std::array<std::array<std::uint16_t, 4 * kWords>, kGroupSize> bits{};
    const auto store = [&](std::size_t number, const char* chunk, unsigned skipped) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < kGroupSize; ++i)
        bits[i][number] = compare(chunk, group[i]) >> skipped;
    };
    const std::size_t whole = read.size() / kChunk;
    for (std::size_t number = 0; number < whole; ++number) store(number, &read[number * kChunk], 0);
    if (whole > 0) {
      store(whole, &read[read.size() - kChunk], kChunk - read.size() % kChunk);
    } else {
      std::array<char, kChunk> padded{};
      read.copy(padded.data(), read.size());
      store(0, padded.data(), 0);
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kGroupSize; ++i) {
      ends[i] = std::bit_cast<PositionSet<kWords>>(bits[i]).next();
    }
  }

  std::vector<Group> groups_;
  std::vector<Union> unions_;  // by letter; empty if the letters are those of the first group
};

}  // namespace gpualign::trimming
