#include "io/inflate/step_table.hpp"

#include <algorithm>
#include <bit>

namespace gpualign::inflate {
namespace {

// What a step without a match copies, to no effect: far enough back not to wait for a recent store,
// near enough to be cached.
constexpr std::uint16_t kIdleDistance = 256;

// On the step as one number, whose fields cannot carry: this runs thousands of times a block.
[[gnu::always_inline]] inline Step after_literal(const HuffmanCode::Word& literal, Step step) {
  constexpr auto kFirstLiteral = std::bit_cast<std::uint64_t>(Step{.first_literal = 0xff});
  const Step lead{.first_literal = static_cast<std::uint8_t>(literal.symbol),
                  .bits = literal.bits,
                  .word_bits = literal.bits,
                  .literal_count = 1};
  const auto fields = std::bit_cast<std::uint64_t>(step);
  return std::bit_cast<Step>(std::bit_cast<std::uint64_t>(lead) + (fields & ~kFirstLiteral) +
                             ((fields & kFirstLiteral) << 16));
}

}  // namespace

// The table for each width is that of the width before, twice, plus the steps that only now fit.
void StepTable::assign(const BlockCodes& codes) {
  list_singles(codes);
  steps_[0] = {};
  for (unsigned width = 1; width <= kIndexBits; ++width) {
    const std::size_t half = std::size_t{1} << (width - 1);
    std::copy_n(steps_.data(), half, steps_.data() + half);
    for (const Single& single : singles_[width]) steps_[single.pattern] = single.step;
    for (const HuffmanCode::Word word : codes.literals.words()) {
      if (word.bits >= width) break;
      if (word.symbol >= kEndOfBlock) continue;
      for (const Single& second : singles_[width - word.bits]) {
        steps_[word.pattern | second.pattern << word.bits] = after_literal(word, second.step);
      }
    }
  }
}

void StepTable::list_singles(const BlockCodes& codes) {
  for (std::vector<Single>& singles : singles_) singles.clear();
  for (const HuffmanCode::Word word : codes.literals.words()) {
    if (word.bits > kIndexBits) break;
    if (word.symbol < kEndOfBlock) {
      singles_[word.bits].push_back(
          {word.pattern, after_literal(word, {.least_distance = kIdleDistance})});
    } else if (word.symbol > kEndOfBlock && word.symbol < kLiteralSymbols) {
      const ValueRange range = length_range(word.symbol);
      for (unsigned extra = 0; extra < 1U << range.extra_bits; ++extra) {
        if (range.least + extra > Step::kLongestMatch) break;
        list_matches(codes.distances, range.least + extra, word.pattern | extra << word.bits,
                     word.bits + range.extra_bits);
      }
    }
  }
}

void StepTable::list_matches(const HuffmanCode& distances, unsigned length, unsigned pattern,
                             unsigned bits) {
  for (const HuffmanCode::Word word : distances.words()) {
    const unsigned width = bits + word.bits;
    if (width > kIndexBits) break;
    const ValueRange range = distance_range(word.symbol);
    if (word.symbol >= kDistanceSymbols || range.least < length) continue;
    Step step;
    step.bits = width + range.extra_bits;
    step.word_bits = width;
    step.least_distance = range.least;
    step.match_length = length;
    singles_[width].push_back({pattern | word.pattern << bits, step});
  }
}

}  // namespace gpualign::inflate
