// An adapter prepared for searching, and the rules that both kinds of search share.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trimming/adapter.hpp"

namespace gpualign::trimming {

// The read's bases [start, end) match the adapter.
struct Match {
  int start = 0;
  int end = 0;
  int score = 0;
  int errors = 0;

  bool operator==(const Match&) const = default;
};

// The best alignment that ends in one cell of the matrix of adapter letters by read bases.
struct Cell {
  int cost = 0;   // errors; they alone steer the alignment
  int score = 0;  // +1 for a match, -1 for a mismatch, -2 for a gap
  int from = 0;   // its start in the read; if negative, minus the adapter letters that it skips
};

// Letters [start, end) of the adapter, to be found without error among the read's first `window`
// bases, or its last.
struct Word {
  static constexpr int kWholeRead = std::numeric_limits<int>::max();

  int start = 0;
  int end = 0;
  int window = kWholeRead;
  bool at_front = false;
  int errors = 0;  // of the overlaps that it stands for
};

// One of the distinct letters of an adapter.
struct Letter {
  std::array<bool, 256> matches{};  // by the read's byte
};

struct Pattern {
  // A 'rightmost' adapter is reversed, for a search of the reversed read.
  explicit Pattern(const AdapterPart& part);

  [[nodiscard]] bool matches(int position, char base) const {
    return letters[letter_at[position]].matches[static_cast<unsigned char>(base)];
  }

  // The errors that a match of letters [start, end) may have. Ns earn none.
  [[nodiscard]] int errors_allowed(int start, int end) const {
    return static_cast<int>((known_before[end] - known_before[start]) * error_rate);
  }

  int length = 0;
  int max_errors = 0;
  int min_overlap = 0;
  double error_rate = 0;
  bool indels = true;

  // What a match may leave out.
  bool free_read_start = false;
  bool free_read_end = false;
  bool free_adapter_start = false;
  bool free_adapter_end = false;

  std::vector<Letter> letters;
  std::vector<std::uint8_t> letter_at;  // by position: an index into `letters`
  std::vector<int> known_before;        // by position: the letters before it that are not N

  // cutadapt searches only reads that hold one of these words. That loses a few matches, so it is
  // part of the result. If both are empty, every read is searched.
  std::vector<Word> pieces;  // the adapter in max_errors + 1 parts, anywhere in the read
  std::vector<Word> end_words;
};

// Chooses among alignments as cutadapt does. They must be offered in its order: those of the whole
// adapter from left to right, then those at the read's end from the longest down.
class BestMatch {
 public:
  explicit BestMatch(const Pattern& pattern) : pattern_(pattern) {}

  // `cell` ends after `row` letters and `column` bases. `probe` is the start by which it counts as
  // overlapping the best so far. Tells whether it was taken.
  bool offer(const Cell& cell, int row, int column, int probe) {
    const int skipped = std::max(0, -cell.from);
    const int length = row - skipped;
    if (length < pattern_.min_overlap || cell.cost > pattern_.errors_allowed(skipped, row)) {
      return false;
    }
    const bool rivals = probe <= from_ + pattern_.length / 2 || length > length_;
    if (!could_take(cell.score) || (match_ && !rivals)) return false;
    match_ = {std::max(0, cell.from), column, cell.score, cell.cost};
    from_ = cell.from;
    length_ = length;
    return true;
  }

  [[nodiscard]] bool could_take(int score) const { return !match_ || score > match_->score; }
  [[nodiscard]] const std::optional<Match>& match() const { return match_; }

 private:
  const Pattern& pattern_;
  std::optional<Match> match_;
  int from_ = 0;
  int length_ = 0;
};

}  // namespace gpualign::trimming
