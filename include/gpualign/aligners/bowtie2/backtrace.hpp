// Lists the attempts of a fill, from its matrix. No attempt depends on the random stream, so all
// are made at once, and the matrix can be reused before the search goes on.
//
// A Team is the threads that share one fill: one on the CPU, a warp on the GPU.
//   kSize, rank(), sync(), and max(u64), which also synchronises
// A Matrix holds twice the best score of each cell, as Fill::no_path describes.
//   at(row, column)      the stored value, for any cell of the rectangle
//   mark(row, column)    sets the lowest bit, of a cell that has a path
//   for_each_from(first_row, least, visit)
//                        calls visit(row, column, value) for this thread's share of the cells
//                        from that row on whose value is at least `least`
#pragma once

#include "gpualign/aligners/bowtie2/fill.hpp"

namespace gpualign::bowtie2 {

// A team's memory, apart from the matrix.
struct TraceMemory {
  const u8* window;  // the reference letter of each column, and of one more
  Edit* edits;       // room for rows + columns
  u64* candidates;
  u64 candidate_room;  // for each thread
};

// Gives the window of TraceMemory.
template <typename Team>
GPUALIGN_HD void read_window(const Context& context, const Fill& fill, Team team, u8* window) {
  ReferenceCursor reference(context.index, fill.reference, fill.first_position);
  for (u64 column = team.rank(); column <= fill.columns; column += Team::kSize) {
    window[column] = static_cast<u8>(reference.letter(fill.first_position + column));
  }
  team.sync();
}

template <typename Team, typename Matrix>
class Backtrace {
 public:
  GPUALIGN_HD Backtrace(const Scoring& scoring, Fill& fill, Team team, const Matrix& matrix,
                        const TraceMemory& memory)
      : scoring_(scoring),
        fill_(fill),
        read_(fill.read),
        team_(team),
        matrix_(matrix),
        memory_(memory),
        no_path_(fill.no_path(scoring)),
        is_long_(read_.length >= scoring.long_read_from) {}

  // `highest` is the best score of any cell, which matters only in local mode. False if the
  // candidates need more room, or on a GPU more time than a launch has.
  GPUALIGN_HD bool list_attempts(i32 highest, Arena& arena) {
    constexpr i32 kByteLimit = 255;
    const bool wide =
        scoring_.always_wide || (scoring_.local ? highest + fill_.largest_penalty >= kByteLimit
                                                : fill_.floor <= -kByteLimit);
    if (team_.rank() == 0) fill_.wide = wide;
    collect_candidates(highest, wide);
    const u64 most = team_.max(count_);
    if (most > memory_.candidate_room) return false;

    // Picking the best of what is left is cheaper than sorting: in local mode an attempt rules out
    // all candidates near it.
    const u32 radius = scoring_.local ? greater(1U, read_.length / 16) : 0;
    for (u64 best = team_.max(drop_near(0, 0)), work = 0; best != 0; work += most) {
      constexpr u64 kMostWorkOnGpu = 1 << 20;
      if (kOnGpu && work > kMostWorkOnGpu) return false;
      const bool is_attempt = is_long_ || (matrix_.at(row_of(best), column_of(best)) & 1) == 0;
      team_.sync();
      if (is_attempt && team_.rank() == 0) {
        fill_.attempts.push(arena, {trace(best, arena), score_of(best)});
      }
      best = team_.max(drop_near(best, is_attempt ? radius : 0));
    }
    return true;
  }

 private:
  // A candidate is a cell where a trace may start. The highest number is tried first.
  static GPUALIGN_HD u64 candidate(i32 score, u32 row, u32 column) {
    return static_cast<u64>(score + kLargestScore + 1) << 48 | u64{row} << 32 | column;
  }
  static GPUALIGN_HD i32 score_of(u64 cell) {
    return static_cast<i32>(cell >> 48) - kLargestScore - 1;
  }
  static GPUALIGN_HD u32 row_of(u64 cell) { return static_cast<u16>(cell >> 32); }
  static GPUALIGN_HD u32 column_of(u64 cell) { return static_cast<u32>(cell); }

  [[nodiscard]] GPUALIGN_HD u64& own_candidate(u64 index) const {
    return memory_.candidates[index * Team::kSize + team_.rank()];
  }
  GPUALIGN_HD void keep(u64 cell) {
    if (count_ < memory_.candidate_room) own_candidate(count_) = cell;
    ++count_;
  }

  [[nodiscard]] GPUALIGN_HD i32 score_at(u32 row, u32 column) const {
    return matrix_.at(row, column) >> 1;
  }
  [[nodiscard]] GPUALIGN_HD i32 column_score_at(u32 row, u32 column) const {
    return column_score(scoring_, read_[row], memory_.window[column]);
  }

  GPUALIGN_HD void collect_candidates(i32 highest, bool wide) {
    if (scoring_.local && (fill_.floor == 0 || highest < fill_.floor)) return;
    if (scoring_.local && is_long_) return collect_for_long_local_read(wide);
    const u8* window = memory_.window;
    matrix_.for_each_from(scoring_.local ? 0 : read_.length - 1, 2 * fill_.floor,
                          [&](u32 row, u32 column, i32 value) {
                            // A local alignment ends where a run of equal letters does.
                            if (scoring_.local && (read_.letter(row) != window[column] ||
                                                   (row + 1 < read_.length &&
                                                    read_.letter(row + 1) == window[column + 1]))) {
                              return;
                            }
                            keep(candidate(value >> 1, row, column));
                          });
  }

  // Bowtie 2 keeps the two lowest cells of each diagonal here, not the highest.
  GPUALIGN_HD void collect_for_long_local_read(bool wide) {
    constexpr u64 kNone = ~u64{0};
    const i64 rows = read_.length;
    for (i64 diagonal = 1 - rows + team_.rank(); diagonal < fill_.columns;
         diagonal += Team::kSize) {
      u64 lowest = kNone;
      u64 next = kNone;
      const auto end_row = static_cast<u32>(lesser(rows, fill_.columns - diagonal));
      for (auto row = static_cast<u32>(greater<i64>(0, -diagonal)); row < end_row; ++row) {
        const auto column = static_cast<u32>(row + diagonal);
        const i32 score = score_at(row, column);
        const u64 cell = candidate(score, row, column);
        if (score < fill_.floor || cell > next || !may_end_long_read(row, column, wide)) continue;
        next = greater(lowest, cell);
        lowest = lesser(lowest, cell);
      }
      if (lowest != kNone) keep(lowest);
      if (next != kNone) keep(next);
    }
  }

  [[nodiscard]] GPUALIGN_HD bool may_end_long_read(u32 row, u32 column, bool wide) const {
    const i32 score = column_score_at(row, column);
    if (wide || score < 0) return score > 0;
    // With 8-bit cells, a vector of sixteen rows is passed over unless one of them is penalised.
    const u32 stride = (read_.length + 15) / 16;
    for (u32 other = row % stride; other < read_.length; other += stride) {
      if (column_score_at(other, column) < 0) return true;
    }
    return false;
  }

  // Removes this thread's candidates within `radius` of a cell, if any, and gives its best other.
  GPUALIGN_HD u64 drop_near(u64 tried, u32 radius) {
    u64 best = 0;
    u64 kept = 0;
    // A GPU waits once for several loads only if no store stands between them.
    constexpr u32 kAtOnce = kOnGpu ? 8 : 1;
    for (u64 first = 0; first < count_; first += kAtOnce) {
      u64 cells[kAtOnce];
      for (u32 i = 0; i < kAtOnce; ++i)
        cells[i] = first + i < count_ ? own_candidate(first + i) : 0;
      for (const u64 cell : cells) {
        if (kAtOnce > 1 && cell == 0) break;
        const bool is_near = tried != 0 && row_of(cell) - row_of(tried) + radius <= 2 * radius &&
                             column_of(cell) - column_of(tried) + radius <= 2 * radius;
        own_candidate(kept) = cell;
        kept += is_near ? 0 : 1;
        best = greater(best, is_near ? 0 : cell);
      }
    }
    count_ = kept;
    return best;
  }

  // The length of the shortest gap that ends in a cell and explains its score, or 0.
  [[nodiscard]] GPUALIGN_HD u32 gap_into(u32 row, u32 column, i32 score, bool is_insertion) const {
    const GapCost cost = is_insertion ? scoring_.insertion : scoring_.deletion;
    const i32 highest = static_cast<i32>(row + 1) * scoring_.bonus;
    const u32 longest = is_insertion ? row + 1 - scoring_.gap_barrier : column;
    score += cost.first;
    GPUALIGN_ROLLED
    for (u32 length = 1; length <= longest && score <= highest; ++length, score += cost.further) {
      if (score ==
          (is_insertion ? score_at(row - length, column) : score_at(row, column - length))) {
        return length;
      }
    }
    return 0;
  }

  // What a trace has met so far, from right to left.
  struct Path {
    u32 row;
    u32 column;
    u32 edits = 0;
    u32 ns = 0;
    bool touches_core = false;
    bool has_gaps = false;
  };

  // False if an earlier trace has been here, even one that failed.
  GPUALIGN_HD bool enter(Path& path) const {
    if ((matrix_.at(path.row, path.column) & 1) != 0) return false;
    matrix_.mark(path.row, path.column);
    const i64 diagonal = i64{path.column} - path.row;
    path.touches_core |= fill_.core_first <= diagonal && diagonal <= fill_.core_last;
    return true;
  }

  GPUALIGN_HD void add_edit(Path& path, u32 row, Edit::Kind kind) const {
    memory_.edits[path.edits++] = {static_cast<u16>(row), kind, memory_.window[path.column]};
  }

  GPUALIGN_HD void add_column(Path& path) const {
    const u32 ours = read_.letter(path.row);
    const u32 theirs = memory_.window[path.column];
    if (ours == theirs && (ours != kN || is_long_)) return;
    path.ns += ours == kN || theirs == kN ? 1 : 0;
    add_edit(path, path.row, Edit::kMismatch);
  }

  // Moves to the cell before a gap. False at a marked cell within the gap.
  GPUALIGN_HD bool cross_gap(Path& path, u32 length, bool is_insertion) const {
    path.has_gaps = true;
    for (;;) {
      add_edit(path, path.row + (is_insertion ? 0 : 1),
               is_insertion ? Edit::kInsertion : Edit::kDeletion);
      --(is_insertion ? path.row : path.column);
      if (--length == 0) return true;
      if (!enter(path)) return false;
    }
  }

  // Prefers a column to an insertion, and that to a deletion. Never tries a second way.
  GPUALIGN_HD const Alignment* trace(u64 cell, Arena& arena) const {
    Path path{row_of(cell), column_of(cell)};
    for (;;) {
      if (!enter(path)) return nullptr;
      if (path.row == 0) break;
      const i32 score = score_at(path.row, path.column);
      const i32 before = path.column == 0 ? no_path_ : score_at(path.row - 1, path.column - 1);
      if (before + column_score_at(path.row, path.column) == score) {
        if (before > no_path_) {
          add_column(path);
          --path.row;
          --path.column;
          continue;
        }
        if (is_long_) break;
      }
      if (scoring_.bars_gaps(path.row, read_.length)) break;
      const u32 inserted = gap_into(path.row, path.column, score, true);
      const u32 length = inserted > 0 ? inserted : gap_into(path.row, path.column, score, false);
      if (length == 0) break;
      if (!cross_gap(path, length, inserted > 0)) return nullptr;
    }
    add_column(path);
    return path.touches_core && path.ns <= fill_.n_ceiling ? store(cell, path, arena) : nullptr;
  }

  GPUALIGN_HD const Alignment* store(u64 cell, const Path& path, Arena& arena) const {
    Alignment* alignment = Alignment{fill_.reference,
                                     fill_.first_position + path.column,
                                     static_cast<i16>(score_of(cell)),
                                     static_cast<u16>(column_of(cell) + 1 - path.column),
                                     static_cast<u16>(path.row),
                                     static_cast<u16>(row_of(cell) + 1),
                                     static_cast<u16>(path.edits),
                                     read_.reverse,
                                     path.has_gaps}
                               .stored_in(arena);
    GPUALIGN_ROLLED
    for (u32 i = 0; alignment != nullptr && i < path.edits; ++i) {
      alignment->edits()[i] = memory_.edits[path.edits - 1 - i];
    }
    return alignment;
  }

  const Scoring& scoring_;
  Fill& fill_;
  OrientedRead read_;
  Team team_;
  const Matrix& matrix_;
  TraceMemory memory_;
  i32 no_path_;
  bool is_long_;
  u64 count_ = 0;  // this thread's candidates
};

}  // namespace gpualign::bowtie2
