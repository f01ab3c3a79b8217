// Position j stands for the place after the read's first j bases, which is column j of the matrix.
// Most reads are settled by exact words alone. For the others, the cells that cost at most e are
// found for a whole row at once (Wu and Manber's recurrence), and the few cells that can win are
// traced back for their scores and starts. The matrix's band leaves out no cell within the allowed
// cost, and such a cell descends only from others of its kind, so both searches see the same cells.
#include "trimming/bit_search.hpp"

#include <cassert>

#include "trimming/matrix_search.hpp"

namespace gpualign::trimming {
namespace {

constexpr int kLongestAdapter = 256;
constexpr int kTailBases = 64;

// The starts from which `fewest` to `most` bases are left, as bits of the read's last 64.
std::uint64_t tail_starts(int fewest, int most) {
  if (fewest > most) return 0;
  return ~std::uint64_t{0} >> (fewest - 1) & ~std::uint64_t{0} << (kTailBases - most);
}

}  // namespace

template <int kWords>
class BitSearch::Run {
 public:
  Run(BitSearch& search, const Pattern& pattern, std::string_view read)
      : search_(search), pattern_(pattern), read_(read), size_(static_cast<int>(read.size())) {
    search.letter_finder_.find(read, letter_ends_);
  }

  std::optional<Match> find() {
    const Pieces pieces = find_pieces();
    if (pieces.found == 0) {
      if (const auto overlap =
              search_.tail_test_ ? exact_overlap(*search_.tail_test_) : std::nullopt) {
        if (*overlap == 0) return std::nullopt;
        return Match{size_ - *overlap, size_, *overlap, 0};
      }
      if (!has_end_word()) return std::nullopt;
    } else if (const int errors = plain_errors(pieces); errors >= 0) {
      return Match{pieces.start, pieces.start + pattern_.length, pattern_.length - 2 * errors,
                   errors};
    }
    fill_table();
    return choose();
  }

 private:
  using Set = PositionSet<kWords>;

  // Every alignment of the whole adapter holds one of its pieces without error.
  struct Pieces {
    int found = 0;
    int start = 0;      // the adapter's, going by the first occurrence of a piece
    bool agree = true;  // on that start
    bool repeated = false;
    const Word* missing = nullptr;
  };

  [[nodiscard]] Pieces find_pieces() const {
    Pieces pieces;
    for (const Word& piece : pattern_.pieces) {
      const Set ends = ends_of(piece, ~Set{});
      if (ends.empty()) {
        pieces.missing = &piece;
        continue;
      }
      const int start = ends.first() - piece.end;
      pieces.agree &= pieces.found++ == 0 || start == pieces.start;
      pieces.start = start;
      pieces.repeated |= ends.has_several();
    }
    return pieces;
  }

  // 0 or 1 if the whole adapter lies at the pieces' start with so many mismatches and is sure to
  // win; otherwise -1. No whole alignment starts more than max_errors bases earlier, which is
  // within half an adapter, so a higher score displaces them all. Only an exact match of all
  // letters, or of all but an outer one, outscores one mismatch, and it would repeat a piece.
  [[nodiscard]] int plain_errors(const Pieces& pieces) const {
    if (!pieces.agree || pieces.start < 0 || pieces.start + pattern_.length > size_) return -1;
    if (pieces.missing == nullptr) return 0;
    if (pieces.repeated || pieces.found < pattern_.max_errors ||
        search_.prefix_errors_.back() == 0) {
      return -1;
    }
    int errors = 0;
    for (int i = pieces.missing->start; i < pieces.missing->end; ++i) {
      errors += !ends_of_letter(i).has(pieces.start + i + 1);
    }
    return errors == 1 ? 1 : -1;
  }

  // The length of the match in a read that holds no piece, or 0; nothing if it may have errors.
  [[nodiscard]] std::optional<int> exact_overlap(const TailTest& test) const {
    std::array<std::uint64_t, LetterFinder::kMostLetters> misses;
    for (std::size_t i = 0; i < pattern_.letters.size(); ++i) {
      misses[i] = ~letter_ends_[i].word_ending_at(size_);
    }
    const std::uint8_t* letter_at = pattern_.letter_at.data();
    // The zeros that are shifted in let a word run over the read's end.
    const auto starts_of = [&](const TailWord& word) {
      std::uint64_t failed = 0;
      for (std::ptrdiff_t i = word.end - 1; i >= word.start; --i)
        failed = failed >> 1 | misses[letter_at[i]];
      return word.starts & ~failed;
    };
    for (const TailWord& word : test.inexact) {
      if (starts_of(word) != 0) return std::nullopt;
    }
    return kTailBases - std::countr_zero(starts_of(test.exact));
  }

  [[nodiscard]] const Set& ends_of_letter(int position) const {
    return letter_ends_[pattern_.letter_at[position]];
  }

  [[nodiscard]] Set ends_of(const Word& word, Set starts) const {
    const std::uint8_t* letter = &pattern_.letter_at[word.start];
    for (const auto* end = letter + (word.end - word.start); letter != end; ++letter) {
      starts = starts.next() & letter_ends_[*letter];
    }
    return starts;
  }

  [[nodiscard]] bool has_end_word() const {
    Set found{};
    for (const Word& word : pattern_.end_words) {
      if (word.at_front) {
        found = found | (ends_of(word, ~Set{}) & Set::below(word.window + 1));
      } else {
        found = found | ends_of(word, ~Set::below(size_ - word.window));
      }
    }
    return !found.empty();
  }

  // The columns in which `row` costs at most `cost`.
  [[nodiscard]] Set& within(int cost, int row) const { return table_[cost * stride_ + row]; }

  void fill_table() {
    auto& table = std::get<Table<kWords>>(search_.tables_);
    const int rows = pattern_.length;
    stride_ = rows + 1;
    table.resize(stride_ * (pattern_.max_errors + 1));
    table_ = table.data();
    const Set free_column = Set::below(pattern_.free_adapter_start ? 1 : 0);
    const std::uint8_t* letter_at = pattern_.letter_at.data();
    const bool indels = pattern_.indels;
    for (int cost = 0; cost <= pattern_.max_errors; ++cost) {
      Set* const level = &within(cost, 0);
      const Set* const cheaper = cost == 0 ? nullptr : level - stride_;
      // Positions past the read may be set; they never feed one within it.
      Set cells = level[0] = ~Set{};
      for (int row = 1; row <= rows; ++row) {
        Set others = free_column;
        if (cheaper != nullptr) {
          const Set above = cheaper[row - 1];
          others = others | (indels ? above | (above | cheaper[row]).next() : above.next());
        }
        level[row] = cells = (cells.next() & letter_ends_[letter_at[row - 1]]) | others;
      }
    }
  }

  // max_errors + 1 stands for anything more.
  [[nodiscard]] int cost_of(int row, int column) const {
    int cost = 0;
    for (int level = 0; level <= pattern_.max_errors; ++level) {
      cost += !within(level, row).has(column);
    }
    return cost;
  }

  // Takes the matrix's steps backwards, with its order of preference.
  [[nodiscard]] Cell trace(int row, int column, int cost) const {
    Cell cell{cost, 0, 0};
    while (cost > 0) {
      if (column == 0) return {cell.cost, cell.score - 2 * row, 0};
      if (ends_of_letter(row - 1).has(column)) {
        ++cell.score, --row, --column;
        continue;
      }
      const Set& above = within(--cost, row - 1);
      if (above.has(column - 1)) {
        --cell.score, --row, --column;
      } else {
        cell.score -= 2;
        --(above.has(column) ? row : column);
      }
    }
    return {cell.cost, cell.score + std::min(row, column), column - row};
  }

  // The start that the matrix holds in the last row of its band, in the last column. Nothing if
  // that cell may descend from one beyond the allowed cost, which the table does not know.
  [[nodiscard]] std::optional<int> probe() const {
    int row = pattern_.length;
    for (; !within(pattern_.max_errors, row - 1).has(size_ - 1); --row) {
      if (within(pattern_.max_errors, row).has(size_ - 1)) return std::nullopt;
    }
    return trace(row, size_, cost_of(row, size_)).from;
  }

  // An error lowers the score by at least 2, which spares most traces.
  [[nodiscard]] std::optional<Match> choose() const {
    const int rows = pattern_.length;
    BestMatch best(pattern_);
    Set ends = within(pattern_.max_errors, rows) & Set::below(size_ + 1);
    for (ends.erase(0); !ends.empty();) {
      const int end = ends.first();
      ends.erase(end);
      const int cost = cost_of(rows, end);
      if (!best.could_take(rows - 2 * cost)) continue;
      const Cell cell = trace(rows, end, cost);
      if (best.offer(cell, rows, end, cell.from) && cost == 0 && cell.from >= 0) {
        return best.match();
      }
    }
    const int shortest = pattern_.free_adapter_end ? pattern_.min_overlap : rows;
    for (int row = rows; row >= shortest && best.could_take(row); --row) {
      if (!within(search_.prefix_errors_[row], row).has(size_)) continue;
      const int cost = cost_of(row, size_);
      if (!best.could_take(row - 2 * cost)) continue;
      const std::optional<int> start = best.match() ? probe() : 0;
      if (!start) return matrix_search(pattern_, read_, search_.column_);
      best.offer(trace(row, size_, cost), row, size_, *start);
    }
    return best.match();
  }

  BitSearch& search_;
  const Pattern& pattern_;
  const std::string_view read_;
  const int size_;
  LetterFinder::Ends<kWords> letter_ends_;
  Set* table_ = nullptr;
  int stride_ = 0;
};

bool BitSearch::suits(const Pattern& pattern) {
  return !pattern.pieces.empty() && pattern.length <= kLongestAdapter &&
         pattern.max_errors <= pattern.length / 2 && LetterFinder::suits(pattern.letters);
}

std::optional<BitSearch::TailTest> BitSearch::make_tail_test(const Pattern& pattern) {
  if (pattern.free_adapter_start || pattern.length + pattern.max_errors > kTailBases)
    return std::nullopt;
  int longest = 0;
  while (longest < pattern.length && (longest + 1) * pattern.error_rate < 1) ++longest;
  TailTest test{{0, longest, tail_starts(pattern.min_overlap, longest)}, {}};
  for (const Word& word : pattern.end_words) {
    if (word.errors == 0) continue;
    if (word.start == word.end) return std::nullopt;
    // Insertions can move a word out of cutadapt's window, so this one is wider.
    test.inexact.push_back(
        {word.start, word.end, tail_starts(word.end - word.start, word.window + word.errors)});
  }
  return test;
}

BitSearch::BitSearch(const Pattern& pattern)
    : letter_finder_(pattern.letters), tail_test_(make_tail_test(pattern)) {
  assert(suits(pattern));
  for (int row = 0; row <= pattern.length; ++row) {
    prefix_errors_.push_back(pattern.errors_allowed(0, row));
  }
}

std::optional<Match> BitSearch::find(const Pattern& pattern, std::string_view read) {
  assert(suits(read));
  if (read.size() < PositionSet<1>::kCapacity) return Run<1>(*this, pattern, read).find();
  if (read.size() < PositionSet<2>::kCapacity) return Run<2>(*this, pattern, read).find();
  if (read.size() < PositionSet<3>::kCapacity) return Run<3>(*this, pattern, read).find();
  return Run<5>(*this, pattern, read).find();
}

}  // namespace gpualign::trimming
