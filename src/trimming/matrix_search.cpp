#include "trimming/matrix_search.hpp"

namespace gpualign::trimming {
namespace {

// Above any allowed cost. An adapter's worth of such gaps still fits an int.
constexpr int kForbiddenGap = 100'000;

bool holds(const Pattern& pattern, const Word& word, std::string_view read) {
  const int size = static_cast<int>(read.size());
  const int window = std::min(word.window, size);
  const int first = word.at_front ? 0 : size - window;
  const int length = word.end - word.start;
  for (int at = first; at + length <= first + window; ++at) {
    int same = 0;
    while (same < length && pattern.matches(word.start + same, read[at + same])) ++same;
    if (same == length) return true;
  }
  return false;
}

bool passes_word_test(const Pattern& pattern, std::string_view read) {
  const auto found = [&](const Word& word) { return holds(pattern, word, read); };
  return pattern.end_words.empty() || std::ranges::any_of(pattern.end_words, found) ||
         std::ranges::any_of(pattern.pieces, found);
}

// For an anchored adapter without indels.
std::optional<Match> compare_end(const Pattern& pattern, std::string_view read) {
  const int size = static_cast<int>(read.size());
  if (size < pattern.length) return std::nullopt;
  const int start = pattern.free_read_start ? size - pattern.length : 0;
  int errors = 0;
  for (int i = 0; i < pattern.length; ++i) errors += !pattern.matches(i, read[start + i]);
  if (errors > pattern.errors_allowed(0, pattern.length)) return std::nullopt;
  return Match{start, start + pattern.length, pattern.length - 2 * errors, errors};
}

Cell first_column_cell(const Pattern& pattern, int row, int column, int gap) {
  if (!pattern.free_adapter_start) {
    return {row * gap, -2 * row, pattern.free_read_start ? std::max(0, column - row) : 0};
  }
  return {std::min(row, column) * gap, 0, column - row};
}

// Moves rows 0 to `band` one base to the right.
void advance(const Pattern& pattern, char base, int band, int gap, std::vector<Cell>& cells) {
  Cell diagonal = cells[0];
  if (pattern.free_read_start) {
    ++cells[0].from;
  } else {
    cells[0] = {diagonal.cost + gap, diagonal.score - 2, diagonal.from};
  }
  for (int row = 1; row <= band; ++row) {
    const Cell above = cells[row - 1];
    const Cell left = cells[row];
    if (pattern.matches(row - 1, base)) {
      cells[row] = {diagonal.cost, diagonal.score + 1, diagonal.from};
    } else if (diagonal.cost + 1 <= std::min(above.cost, left.cost) + gap) {
      cells[row] = {diagonal.cost + 1, diagonal.score - 1, diagonal.from};
    } else {
      const Cell& before = above.cost <= left.cost ? above : left;
      cells[row] = {before.cost + gap, before.score - 2, before.from};
    }
    diagonal = left;
  }
}

}  // namespace

std::optional<Match> matrix_search(const Pattern& pattern, std::string_view read,
                                   std::vector<Cell>& column) {
  const bool anchored = !pattern.free_adapter_start && !pattern.free_adapter_end;
  if (anchored && !pattern.indels) return compare_end(pattern, read);
  if (!passes_word_test(pattern, read)) return std::nullopt;

  const int size = static_cast<int>(read.size());
  const int rows = pattern.length;
  const int gap = pattern.indels ? 1 : kForbiddenGap;
  const int first = pattern.free_read_end ? 0 : std::max(0, size - rows - pattern.max_errors);
  const int last = pattern.free_read_start ? size : std::min(size, rows + pattern.max_errors);
  column.resize(rows + 1);
  for (int row = 0; row <= rows; ++row) column[row] = first_column_cell(pattern, row, first, gap);

  BestMatch best(pattern);
  int band = pattern.free_adapter_start ? rows : std::min(rows, pattern.max_errors + 1);
  int filled = 0;
  for (int end = first + 1; end <= last; ++end) {
    advance(pattern, read[end - 1], band, gap, column);
    filled = band;
    int deepest = band;
    while (deepest >= 0 && column[deepest].cost > pattern.max_errors) --deepest;
    band = std::min(rows, deepest + 1);
    const Cell& whole = column[rows];
    if (deepest == rows && pattern.free_read_end && best.offer(whole, rows, end, whole.from) &&
        whole.cost == 0 && whole.from >= 0) {
      return best.match();
    }
  }
  if (last == size) {
    // The probe is the band's last row's for every row: a quirk that decides some matches.
    for (int row = filled; row >= (pattern.free_adapter_end ? 1 : rows); --row) {
      best.offer(column[row], row, size, column[filled].from);
    }
  }
  return best.match();
}

}  // namespace gpualign::trimming
