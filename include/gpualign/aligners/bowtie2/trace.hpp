// Follows a path back through the matrix of a fill. It prefers a column to an insertion and that to
// a deletion, takes the shortest gap that explains a score, and never tries a second way.
//
// A Matrix holds twice the best score of each cell, as Fill::no_path describes.
//   at(row, column)      the stored value, for any cell of the rectangle
//   mark(row, column)    sets the lowest bit, of a cell that has a path
#pragma once

#include "gpualign/aligners/bowtie2/candidates.hpp"
#include "gpualign/aligners/bowtie2/fill.hpp"

namespace gpualign::bowtie2 {

template <typename Matrix>
class Tracer {
 public:
  // `edits` has room for rows + columns. No cell's score is above `highest`.
  GPUALIGN_HD Tracer(const Scoring& scoring, const Fill& fill, const Matrix& matrix,
                     const u8* window, Edit* edits, i32 highest)
      : scoring_(scoring),
        fill_(fill),
        read_(fill.read),
        matrix_(matrix),
        window_(window),
        edits_(edits),
        no_path_(fill.no_path(scoring)),
        highest_(highest),
        is_long_(read_.length >= scoring.long_read_from) {}

  // Marks its cells, and fails at one that an earlier trace marked, even a trace that failed. Only
  // the leader is given the alignment.
  template <typename Team>
  GPUALIGN_HD const Alignment* trace(Team team, Candidate start, Arena& arena) const {
    Path path{start.row(), start.column()};
    for (;;) {
      // Each thread looks at one of the next cells of the diagonal.
      const u32 rank = team.rank();
      const bool is_inside = rank <= lesser(path.row, path.column);
      const Cell cell = is_inside ? look_at(path.row - rank, path.column - rank) : Cell{};
      const u32 passed = first_to_vote(team, cell.move != Move::kColumn);
      const Cell last = team.from(lesser(passed, Team::kSize - 1), cell);
      if (rank <= passed && cell.move != Move::kMarked) {
        matrix_.mark(path.row - rank, path.column - rank);
      }
      if (last.move == Move::kMarked) return nullptr;
      const Gap gap = last.move == Move::kGap
                          ? gap_into(team, path.row - passed, path.column - passed, last.score)
                          : Gap{};
      const bool ends = last.move != Move::kColumn && gap.length == 0;
      add_columns(team, path, passed, ends);
      if (ends) break;
      if (gap.length > 0 && !cross(team, path, gap)) return nullptr;
    }
    team.sync();
    if (team.rank() != 0 || !path.touches_core || path.ns > fill_.n_ceiling) return nullptr;
    return store(start, path, arena);
  }

  // Whether the path from a cell comes upon a mark, by one thread and without marking. It does not
  // look within gaps.
  [[nodiscard]] GPUALIGN_HD bool meets_mark(u32 row, u32 column) const {
    for (;;) {
      Cell cell{};
      while ((cell = look_at(row, column)).move == Move::kColumn) {
        --row;
        --column;
      }
      if (cell.move != Move::kGap) return cell.move == Move::kMarked;
      const Gap gap = gap_into(OneThread(), row, column, cell.score);
      if (gap.length == 0) return false;
      (gap.is_insertion ? row : column) -= gap.length;
    }
  }

 private:
  enum class Move : u8 { kEnd, kColumn, kGap, kMarked };

  struct alignas(4) Cell {
    i16 score;
    Move move;  // kGap: if one explains the score, and else the path ends
  };

  struct Gap {
    u32 length;
    bool is_insertion;
  };

  // What a trace has met so far, from right to left.
  struct Path {
    u32 row;
    u32 column;
    u32 edits = 0;
    u32 ns = 0;
    bool touches_core = false;
    bool has_gaps = false;
  };

  [[nodiscard]] GPUALIGN_HD i32 score_at(u32 row, u32 column) const {
    return matrix_.at(row, column) >> 1;
  }

  [[nodiscard]] GPUALIGN_HD Cell look_at(u32 row, u32 column) const {
    const i32 value = matrix_.at(row, column);
    const i32 before = row == 0 || column == 0 ? no_path_ : score_at(row - 1, column - 1);
    const i32 score = value >> 1;
    const bool follows = before + column_score(scoring_, read_[row], window_[column]) == score;
    const bool ends = (follows && is_long_) || scoring_.bars_gaps(row, read_.length);
    return {static_cast<i16>(score), (value & 1) != 0               ? Move::kMarked
                                     : follows && before > no_path_ ? Move::kColumn
                                     : ends                         ? Move::kEnd
                                                                    : Move::kGap};
  }

  template <typename Team>
  [[nodiscard]] GPUALIGN_HD Gap gap_into(Team team, u32 row, u32 column, i32 score) const {
    team.sync();
    const u32 inserted = shortest_gap(team, row, column, score, true);
    return {inserted > 0 ? inserted : shortest_gap(team, row, column, score, false), inserted > 0};
  }

  template <typename Team>
  [[nodiscard]] GPUALIGN_HD u32 shortest_gap(Team team, u32 row, u32 column, i32 score,
                                             bool is_insertion) const {
    const GapCost cost = is_insertion ? scoring_.insertion : scoring_.deletion;
    const u32 longest = is_insertion ? row + 1 - scoring_.gap_barrier : column;
    // The score that a gap starts from, and by how much it could be higher.
    i32 needed = score + cost.first + static_cast<i32>(team.rank()) * cost.further;
    i32 slack = lesser(highest_, static_cast<i32>(row + 1) * scoring_.bonus) - score - cost.first;
    GPUALIGN_ROLLED
    for (u32 first = 1; first <= longest && slack >= 0; first += Team::kSize) {
      const u32 length = first + team.rank();
      const u32 found = first_to_vote(
          team, length <= longest && needed == (is_insertion ? score_at(row - length, column)
                                                             : score_at(row, column - length)));
      if (found < Team::kSize) return first + found;
      needed += static_cast<i32>(Team::kSize) * cost.further;
      slack -= static_cast<i32>(Team::kSize) * cost.further;
    }
    return 0;
  }

  // The path has been on the diagonals first..last.
  GPUALIGN_HD void note_diagonals(Path& path, i64 first, i64 last) const {
    path.touches_core |= greater(fill_.core_first, first) <= lesser(fill_.core_last, last);
  }

  // Moves over so many columns, and takes in that of the cell after them too if the path ends.
  template <typename Team>
  GPUALIGN_HD void add_columns(Team team, Path& path, u32 count, bool ends) const {
    const u32 row = path.row - team.rank();
    const bool is_own = team.rank() < count + (ends ? 1 : 0);
    const u32 ours = is_own ? read_.letter(row) : 0;
    const u32 theirs = is_own ? window_[path.column - team.rank()] : 0;
    const bool is_edit = ours != theirs || (ours == kN && !is_long_);
    if (const u32 editors = team.ballot(is_edit); editors != 0) {
      if (is_edit) {
        edits_[path.edits + count_before(team, editors)] = {static_cast<u16>(row), Edit::kMismatch,
                                                            static_cast<u8>(theirs)};
      }
      path.edits += popcount(editors);
      path.ns += popcount(team.ballot(is_edit && (ours == kN || theirs == kN)));
    }
    const i64 diagonal = i64{path.column} - path.row;
    note_diagonals(path, diagonal, diagonal);
    path.row -= count;
    path.column -= count;
  }

  // Moves to the cell before a gap. False if that or one on the way is marked.
  template <typename Team>
  GPUALIGN_HD bool cross(Team team, Path& path, Gap gap) const {
    const u32 up = gap.is_insertion ? 1 : 0;
    const u32 left = 1 - up;
    GPUALIGN_ROLLED
    for (u32 first = 1; first <= gap.length; first += Team::kSize) {
      const u32 moved = first + team.rank();
      const u32 row = path.row - up * moved;
      const u32 column = path.column - left * moved;
      const u32 marked =
          first_to_vote(team, moved <= gap.length && (matrix_.at(row, column) & 1) != 0);
      if (moved < gap.length && team.rank() < marked) matrix_.mark(row, column);
      if (marked < Team::kSize) return false;
      if (moved <= gap.length) {
        edits_[path.edits + moved - 1] = {static_cast<u16>(row + 1),
                                          gap.is_insertion ? Edit::kInsertion : Edit::kDeletion,
                                          window_[column + left]};
      }
    }
    const i64 diagonal = i64{path.column} - path.row;
    note_diagonals(path, diagonal - left * gap.length, diagonal + up * gap.length);
    path.row -= up * gap.length;
    path.column -= left * gap.length;
    path.edits += gap.length;
    path.has_gaps = true;
    team.sync();
    return true;
  }

  GPUALIGN_HD const Alignment* store(Candidate start, const Path& path, Arena& arena) const {
    Alignment* alignment = Alignment{fill_.reference,
                                     fill_.first_position + path.column,
                                     static_cast<i16>(start.score()),
                                     static_cast<u16>(start.column() + 1 - path.column),
                                     static_cast<u16>(path.row),
                                     static_cast<u16>(start.row() + 1),
                                     static_cast<u16>(path.edits),
                                     read_.reverse,
                                     path.has_gaps}
                               .stored_in(arena);
    GPUALIGN_ROLLED
    for (u32 i = 0; alignment != nullptr && i < path.edits; ++i) {
      alignment->edits()[i] = edits_[path.edits - 1 - i];
    }
    return alignment;
  }

  const Scoring& scoring_;
  const Fill& fill_;
  OrientedRead read_;
  const Matrix& matrix_;
  const u8* window_;
  Edit* edits_;
  i32 no_path_;
  i32 highest_;
  bool is_long_;
};

}  // namespace gpualign::bowtie2
