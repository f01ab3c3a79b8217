#include "trimming/pattern.hpp"

namespace gpualign::trimming {
namespace {

constexpr int kLongestWord = 64;

// Shorter overlaps than this each get a word of their own.
constexpr int kShortestSharedWord = 5;

// Sets of bases, with A, C, G and T in the low bits. Only N has the bit for any other character.
constexpr unsigned kOther = 16;

unsigned iupac_set(char letter) {
  constexpr std::string_view kCodes = "XACMGRSVTWYHKDB";
  if (letter == 'N') return 15 | kOther;
  const std::size_t set = kCodes.find(letter == 'U' ? 'T' : letter);
  return set == kCodes.npos ? 0 : set;
}

unsigned literal_set(char letter) {
  return std::string_view("ACGTU").find(letter) == std::string_view::npos ? kOther
                                                                          : iupac_set(letter);
}

Letter make_letter(char letter, const AdapterPart& part) {
  Letter made;
  const unsigned own = part.wildcards ? iupac_set(letter) : literal_set(letter);
  for (unsigned byte = 0; byte < made.matches.size(); ++byte) {
    const auto base = static_cast<char>(byte >= 'a' && byte <= 'z' ? byte - 'a' + 'A' : byte);
    if (part.read_wildcards) {
      made.matches[byte] = (own & iupac_set(base)) != 0;
    } else {
      made.matches[byte] = part.wildcards ? (own & literal_set(base)) != 0 : base == letter;
    }
  }
  return made;
}

// Cuts the first `length` letters into `count` words, the longer ones first.
void add_pieces(std::vector<Word>& words, int length, int count, int window) {
  for (int piece = 0, start = 0; piece < count; ++piece) {
    const int end = start + length / count + (piece < length % count);
    words.push_back({start, end, window, false, count - 1});
    start = end;
  }
}

// Words of which an overlap of the adapter's start with the read's end holds one.
std::vector<Word> overlap_words(const Pattern& pattern) {
  std::vector<Word> words;
  int low = pattern.min_overlap;
  for (int errors = 0, high = 0; errors <= pattern.max_errors; ++errors) {
    while (high < pattern.length && static_cast<int>((high + 1) * pattern.error_rate) <= errors) {
      ++high;
    }
    if (low > high) continue;
    for (; errors == 0 && low < kShortestSharedWord; ++low) {
      add_pieces(words, std::min(low, pattern.length), 1, low);
    }
    add_pieces(words, std::min(low, pattern.length), errors + 1, high);
    low = high + 1;
  }
  return words;
}

void add_words(Pattern& pattern, bool front, bool back) {
  if (pattern.free_read_start && pattern.free_read_end) {
    add_pieces(pattern.pieces, pattern.length, pattern.max_errors + 1, Word::kWholeRead);
  }
  for (const Word& word : overlap_words(pattern)) {
    if (back) pattern.end_words.push_back(word);
    if (front) {
      pattern.end_words.push_back(
          {pattern.length - word.end, pattern.length - word.start, word.window, true, word.errors});
    }
  }
  const auto too_long = [](const Word& word) { return word.end - word.start > kLongestWord; };
  if (std::ranges::any_of(pattern.pieces, too_long) ||
      std::ranges::any_of(pattern.end_words, too_long)) {
    pattern.pieces.clear();
    pattern.end_words.clear();
  }
}

}  // namespace

Pattern::Pattern(const AdapterPart& part)
    : length(static_cast<int>(part.sequence.size())),
      max_errors(part.max_errors()),
      min_overlap(part.min_overlap),
      error_rate(part.error_rate),
      indels(part.indels),
      known_before(1, 0) {
  std::string sequence = part.sequence;
  if (part.rightmost) std::ranges::reverse(sequence);
  std::string distinct;
  for (const char letter : sequence) {
    if (distinct.find(letter) == distinct.npos) {
      distinct += letter;
      letters.push_back(make_letter(letter, part));
    }
    letter_at.push_back(static_cast<std::uint8_t>(distinct.find(letter)));
    known_before.push_back(known_before.back() + !(part.wildcards && letter == 'N'));
  }

  const bool both = part.side == Side::kEither || part.anywhere;
  const bool front = both || (part.side == Side::kFront) != part.rightmost;
  const bool back = both || !front;
  free_read_start = back || part.placement == Placement::kRegular;
  free_read_end = front || part.placement == Placement::kRegular;
  free_adapter_start = front && part.placement != Placement::kAnchored;
  free_adapter_end = back && part.placement != Placement::kAnchored;
  add_words(*this, front, back);
}

}  // namespace gpualign::trimming
