// Seeded texts that strain a compressor.
#pragma once

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "io/block_compressor.hpp"

namespace gpualign::deflate {

inline std::string random_text(std::mt19937& random, std::size_t size, unsigned letters = 256) {
  std::string text(size, 0);
  for (char& byte : text) byte = static_cast<char>(random() % letters);
  return text;
}

// Copies of all lengths and distances, some of them beyond deflate's, between random bytes.
inline std::string text_with_copies(std::mt19937& random, std::size_t size) {
  const unsigned letters = 2U << random() % 8;
  std::string text = random_text(random, 1);
  while (text.size() < size) {
    const std::size_t distance = 1 + random() % std::min(text.size(), 2UL << random() % 16);
    for (auto n = random() % (2U << random() % 10); n > 0; --n) text += *(text.end() - distance);
    text += random_text(random, random() % (1U << random() % 8), letters);
  }
  return text.substr(0, size);
}

// Counts that grow as Fibonacci's numbers give the deepest Huffman tree. The common letters in
// between leave no matches to disturb them.
inline std::string text_with_rare_letters(std::mt19937& random) {
  std::string text = random_text(random, 61000, 16);
  for (std::size_t i = 0; i < text.size(); ++i) text[i] = static_cast<char>(text[i] + i % 4 * 16);
  for (int letter = 64, count = 1, next = 2; count < 1000; ++letter) {
    text.append(count, static_cast<char>(letter));
    next += count;
    count = next - count;
  }
  std::shuffle(text.begin(), text.end(), random);
  return text;
}

inline std::vector<std::string> edge_cases() {
  std::mt19937 random(1);
  std::vector<std::string> texts{text_with_rare_letters(random)};
  for (const std::size_t size :
       {0UL, 1UL, 2UL, 3UL, 4UL, 5UL, 6UL, 67UL, 68UL, 69UL, 259UL, 260UL, 4097UL,
        kBgzfPlainBytes - 1, kBgzfPlainBytes, kBgzfPlainBytes + 1}) {
    texts.emplace_back(size, '\0');
    texts.emplace_back(size, '\xff');
    texts.push_back(random_text(random, size));
    texts.push_back(random_text(random, size, 2));
  }
  // Around the point where storing becomes cheaper.
  for (unsigned letters = 250; letters < 256; ++letters) {
    texts.push_back(random_text(random, kBgzfPlainBytes, letters));
  }
  // Repeats at the farthest distance and just past it, with no other link in between.
  for (const std::size_t distance : {32767, 32768, 32769}) {
    const std::string repeat = random_text(random, 300);
    texts.push_back(std::string(repeat).append(distance - repeat.size(), 'x').append(repeat));
  }
  for (unsigned i = 0; i < 100; ++i) {
    texts.push_back(text_with_copies(random, random() % (256U << i % 10)));
  }
  return texts;
}

}  // namespace gpualign::deflate
