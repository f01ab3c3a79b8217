// Lists the attempts of a fill, from its matrix. No attempt depends on the random stream, so all
// are made at once, and the matrix can be reused before the search goes on.
//
// Beside what trace.hpp asks, a Matrix has
//   band(row)                    the columns outside which no cell reaches the floor
//   for_each_strip(row, visit)   calls visit(column) for each eight columns where one does
#pragma once

#include "gpualign/aligners/bowtie2/trace.hpp"

namespace gpualign::bowtie2 {

// Of columns or of rows.
struct alignas(8) Band {
  u32 first;
  u32 end;
};

// A team's memory, apart from the matrix.
struct TraceMemory {
  const u64* window;  // from read_window
  Edit* edits;        // room for rows + columns
  CandidateMemory candidates;
};

template <typename Team, typename Matrix>
class Backtrace {
 public:
  // `highest` is the best score of any cell, which matters only in local mode.
  GPUALIGN_HD Backtrace(const Scoring& scoring, Fill& fill, Team team, const Matrix& matrix,
                        const TraceMemory& memory, i32 highest)
      : scoring_(scoring),
        fill_(fill),
        read_(fill.read),
        team_(team),
        matrix_(matrix),
        memory_(memory),
        candidates_(team, memory.candidates),
        highest_(scoring.local ? highest : 0),
        is_long_(read_.length >= scoring.long_read_from) {}

  // False if the candidates need more room, or once `is_late`, which the team asks together.
  template <typename IsLate>
  GPUALIGN_HD bool list_attempts(Arena& arena, const IsLate& is_late) {
    constexpr i32 kByteLimit = 255;
    if (scoring_.local && (fill_.floor == 0 || highest_ < fill_.floor)) return true;
    const bool wide =
        scoring_.always_wide || (scoring_.local ? highest_ + fill_.largest_penalty >= kByteLimit
                                                : fill_.floor <= -kByteLimit);
    const bool by_row = scoring_.local && !is_long_;
    if (by_row) {
      collect_run_ends();
    } else {
      scoring_.local ? collect_for_long_local_read(wide) : collect_last_row();
      candidates_.close_group(team_.rank());
    }
    const u32 groups = by_row ? read_.length : Team::kSize;
    const u32 most = candidates_.finish(groups);
    if (most == 0 || most > memory_.candidates.room) return most == 0;
    if (team_.rank() == 0) fill_.wide = wide;

    // Picking the best of what is left is cheaper than sorting: in local mode an attempt rules out
    // all candidates near it.
    const Tracer tracer(scoring_, fill_, matrix_, window(), memory_.edits, highest_);
    for (u32 tries = 0;; ++tries) {
      const Candidate best = candidates_.best();
      if (best.number == 0) return true;
      if (is_late()) return false;
      const bool is_attempt = is_long_ || (matrix_.at(best.row(), best.column()) & 1) == 0;
      if (is_attempt) {
        const Alignment* alignment = tracer.trace(team_, best, arena);
        as_leader(team_, [&] { fill_.attempts.push(arena, {alignment, best.score()}); });
      }
      const u32 radius = scoring_.local && is_attempt ? greater(1U, read_.length / 16) : 0;
      by_row ? candidates_.drop_near(best, radius) : candidates_.drop_own_near(best, radius);
      // Once is enough for most fills, and a second good path often follows the first.
      if (!scoring_.local && tries < 2 && list_if_all_fail(tracer, most, arena, is_late))
        return true;
    }
  }

 private:
  [[nodiscard]] GPUALIGN_HD const u8* window() const {
    return reinterpret_cast<const u8*>(memory_.window);
  }
  [[nodiscard]] GPUALIGN_HD i32 score_at(u32 row, u32 column) const {
    return matrix_.at(row, column) >> 1;
  }
  [[nodiscard]] GPUALIGN_HD i32 column_score_at(u32 row, u32 column) const {
    return column_score(scoring_, read_[row], window()[column]);
  }

  // End to end, a good path has dozens of neighbours that run into it. If all that are left do,
  // then neither their order nor their marks matter.
  template <typename IsLate>
  GPUALIGN_HD bool list_if_all_fail(const Tracer<Matrix>& tracer, u32 most, Arena& arena,
                                    const IsLate& is_late) {
    GPUALIGN_ROLLED
    for (u32 index = 0; index < most; ++index) {
      const Candidate own = candidates_.own(index);
      const bool may_succeed = own.number != 0 && !tracer.meets_mark(own.row(), own.column());
      if (team_.ballot(may_succeed) != 0 || is_late()) return false;
    }
    GPUALIGN_ROLLED
    for (u32 index = 0; index < most; ++index) {
      const Candidate own = candidates_.own(index);
      fill_.attempts.push_each(team_, arena, own.number != 0, {nullptr, own.score()});
    }
    return true;
  }

  GPUALIGN_HD void collect_last_row() {
    const u32 row = read_.length - 1;
    const Band band = matrix_.band(row);
    GPUALIGN_ROLLED
    for (u32 column = band.first + team_.rank(); column < band.end; column += Team::kSize) {
      const i32 score = score_at(row, column);
      if (score >= fill_.floor) candidates_.keep(Candidate::at(row, column, score));
    }
  }

  // A local alignment ends where a run of equal letters does.
  GPUALIGN_HD void collect_run_ends() {
    constexpr u64 kEachByte = 0x0101010101010101;
    // The top bit of each byte that differs from the letter.
    const auto unequal = [](u64 letters, u64 each) {
      return ((letters ^ each) + 0x7f * kEachByte) & 0x80 * kEachByte;
    };
    GPUALIGN_ROLLED
    for (u32 row = team_.rank(); row < read_.length; row += Team::kSize) {
      const u64 ours = read_.letter(row) * kEachByte;
      const u64 next = (row + 1 < read_.length ? read_.letter(row + 1) : kN + 1) * kEachByte;
      matrix_.for_each_strip(row, [&](u32 first) {
        const u64 theirs = memory_.window[first / 8];
        const u64 ends =
            ~unequal(theirs, ours) & unequal(theirs >> 8 | u64{window()[first + 8]} << 56, next);
        // Each byte's bit, gathered into one byte.
        for (auto bits = static_cast<u32>((ends >> 7) * 0x0102040810204080 >> 56); bits != 0;
             bits &= bits - 1) {
          const u32 column = first + lowest_bit(bits);
          const i32 score = column < fill_.columns ? score_at(row, column) : 0;
          if (score >= fill_.floor) candidates_.keep(Candidate::at(row, column, score));
        }
      });
      candidates_.close_group(row);
    }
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
        const u64 cell = Candidate::at(row, column, score).number;
        if (score < fill_.floor || cell > next || !may_end_long_read(row, column, wide)) continue;
        next = greater(lowest, cell);
        lowest = lesser(lowest, cell);
      }
      if (lowest != kNone) candidates_.keep({lowest});
      if (next != kNone) candidates_.keep({next});
    }
  }

  [[nodiscard]] GPUALIGN_HD bool may_end_long_read(u32 row, u32 column, bool wide) const {
    const i32 score = column_score_at(row, column);
    if (wide || score < 0) return score > 0;
    // With 8-bit cells, a vector of sixteen rows is passed over unless one of them is penalised.
    const u32 stride = (read_.length + 15) / 16;
    GPUALIGN_ROLLED
    for (u32 other = row % stride; other < read_.length; other += stride) {
      if (column_score_at(other, column) < 0) return true;
    }
    return false;
  }

  const Scoring& scoring_;
  Fill& fill_;
  OrientedRead read_;
  Team team_;
  const Matrix& matrix_;
  TraceMemory memory_;
  Candidates<Team> candidates_;
  i32 highest_;
  bool is_long_;
};

}  // namespace gpualign::bowtie2
