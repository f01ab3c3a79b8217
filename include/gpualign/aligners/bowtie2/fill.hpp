// A fill: the dynamic programme of a read against a rectangle of one reference. The search frames
// it and stops; a back end computes the matrix and has backtrace.hpp list the attempts.
#pragma once

#include "gpualign/aligners/bowtie2/read_state.hpp"

namespace gpualign::bowtie2 {

struct Attempt {
  const Alignment* alignment;  // null if the backtrace failed
  i64 score;                   // wide, so that a list copies no unwritten padding
};

struct Fill {
  OrientedRead read{};
  u32 reference = 0;
  u32 first_position = 0;
  u32 columns = 0;
  i64 core_first = 0;  // a path must touch these diagonals, as column less row
  i64 core_last = 0;
  i32 floor = 0;
  u32 n_ceiling = 0;
  i32 largest_penalty = 0;

  List<Attempt> attempts;  // by falling score, but for failures at the end
  bool wide = false;       // Bowtie 2 would use 16-bit cells, which shows in its random stream
  u32 next_attempt = 0;

  // A matrix holds twice each cell's best score, which leaves the lowest bit to mark the cell.
  // No score is stored below this one, which stands for "no path".
  [[nodiscard]] GPUALIGN_HD i32 no_path(const Scoring& scoring) const {
    return scoring.local ? 0 : floor - 1;
  }

  [[nodiscard]] GPUALIGN_HD u32 window_words() const { return (columns + 7) / 8 + 1; }

  // End to end, no path that passes a later diagonal reaches the last row at or above the floor.
  [[nodiscard]] GPUALIGN_HD i64 last_diagonal(const Scoring& scoring) const {
    if (scoring.local) return columns;
    return i64{columns} - read.length + scoring.insertion.longest(-floor, 0);
  }

  // Cuts the positions first..last to the reference. False if none is left.
  GPUALIGN_HD bool frame(const Context& context, const Mate& mate, i32 lowest_score, Diagonal first,
                         i64 last, i64 first_core, i64 last_core) {
    const i64 from = greater<i64>(first.position, 0);
    last = lesser(last, context.reference_length(first.reference) - 1);
    if (last < from) return false;
    read = mate.oriented(first.reverse);
    reference = first.reference;
    first_position = static_cast<u32>(from);
    columns = static_cast<u32>(last - from + 1);
    core_first = first_core - from;
    core_last = last_core - from;
    floor = lowest_score;
    n_ceiling = mate.packed.n_ceiling;
    largest_penalty = mate.packed.largest_penalty;
    attempts.clear();
    next_attempt = 0;
    return true;
  }

  // Replays attempts until one succeeds; null if none does. `lowest_score` never falls.
  GPUALIGN_HD const Alignment* next(i32 lowest_score, Random& random) {
    while (next_attempt < attempts.size()) {
      const Attempt attempt = attempts[next_attempt++];
      if (attempt.score < lowest_score) continue;
      random.reseed_after_backtrace(wide);
      if (attempt.alignment != nullptr) return attempt.alignment;
    }
    return nullptr;
  }
};

// Gives the reference letter of each column and of at least one more, eight to a word.
template <typename Team>
GPUALIGN_HD void read_window(const Context& context, const Fill& fill, Team team, u64* window) {
  ReferenceCursor reference(context.index, fill.reference, fill.first_position);
  GPUALIGN_ROLLED
  for (u64 word = team.rank(); word < fill.window_words(); word += Team::kSize) {
    window[word] = reference.eight_letters(fill.first_position + 8 * word);
  }
  team.sync();
}

// The longest deletion or insertion that leaves a mate at or above `floor`.
GPUALIGN_HD u32 longest_gap(const Scoring& scoring, const Mate& mate, i32 floor) {
  const i32 budget = mate.perfect - floor;
  return greater(scoring.deletion.longest(budget, 0),
                 scoring.insertion.longest(budget, scoring.bonus));
}

GPUALIGN_HD bool frame_seed(const Context& context, const Mate& mate, Diagonal diagonal, i64 reach,
                            Fill& fill) {
  const i64 centre = diagonal.position;
  diagonal.position -= 2 * reach;
  return fill.frame(context, mate, mate.floor, diagonal, centre + mate.length() - 1 + 2 * reach,
                    centre - reach, centre + reach);
}

}  // namespace gpualign::bowtie2
