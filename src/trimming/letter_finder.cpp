#include "trimming/letter_finder.hpp"

#include <algorithm>
#include <string>

namespace gpualign::trimming {

bool LetterFinder::suits(const std::vector<Letter>& letters) {
  const auto treats_other_bytes_alike = [](const Letter& letter) {
    for (unsigned byte = 0; byte < letter.matches.size(); ++byte) {
      const unsigned lower = byte | kLowerCaseBit;
      if ((lower < 'a' || lower > 'z') && letter.matches[byte] != letter.matches[0]) return false;
    }
    return true;
  };
  return letters.size() <= kMostLetters && std::ranges::all_of(letters, treats_other_bytes_alike);
}

LetterFinder::LetterFinder(const std::vector<Letter>& letters) {
  std::string wanted;
  bool plain = letters.size() <= kGroupSize;
  for (const Letter& letter : letters) {
    Union own{0, letter.matches[0]};
    for (char lower = 'a'; lower <= 'z'; ++lower) {
      if (letter.matches[lower] == own.inverted) continue;
      if (wanted.find(lower) == wanted.npos) wanted += lower;
      own.members |= 1U << wanted.find(lower);
    }
    plain = plain && !own.inverted && own.members == 1U << unions_.size();
    unions_.push_back(own);
  }
  if (plain) unions_.clear();
  groups_.resize((wanted.size() + kGroupSize - 1) / kGroupSize);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    groups_[i / kGroupSize][i % kGroupSize].bytes.fill(wanted[i]);
  }
}

}  // namespace gpualign::trimming
