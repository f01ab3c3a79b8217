#pragma once

#include <random>
#include <string>
#include <string_view>

namespace gpualign::testing {

inline constexpr std::string_view kLetters = "ACGT";

inline std::string random_bases(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::string bases(count, 'A');
  for (char& base : bases) base = kLetters[random() % 4];
  return bases;
}

inline std::string repeated(const std::string& unit, std::size_t length) {
  std::string bases;
  while (bases.size() < length) bases += unit;
  return bases.substr(0, length);
}

inline std::string reverse_complement(const std::string& bases) {
  std::string other(bases.rbegin(), bases.rend());
  for (char& base : other) base = base == 'N' ? base : kLetters[3 - kLetters.find(base)];
  return other;
}

// Draws a new letter for each of `count` random places, which may be the old one.
inline std::string mutated(std::string bases, unsigned count, std::mt19937& random) {
  for (; count > 0; --count) {
    const std::size_t place = random() % bases.size();
    bases[place] = kLetters[random() % 4];
  }
  return bases;
}

}  // namespace gpualign::testing
