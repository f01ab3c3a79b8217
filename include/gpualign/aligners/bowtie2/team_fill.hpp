// How a warp computes a fill: a row at a time, with a strip for each thread. Deletions run along
// the row, so they take a scan across the team.
//
// Beside the calls of team.hpp this needs two that need not order memory:
//   from_below(distance, value)   of the thread whose rank is so much lower, or else its own
//   store_strip(to, strip)
#pragma once

#include "gpualign/aligners/bowtie2/halves.hpp"
#include "gpualign/aligners/bowtie2/strip_matrix.hpp"

namespace gpualign::bowtie2 {

// What the threads need of a row, with each number doubled and in both halves of its word.
struct alignas(16) RowInput {
  u32 against_a_c;  // one score in each half
  u32 against_g_t;
  u32 edge;  // as RowOutput, from the pass before
  u32 insertion_first;
  u32 insertion_further;
  u32 deletion_first;
  u32 deletion_opening;  // the first base's cost less a further one's
};

struct alignas(8) RowOutput {
  u32 edge;  // the last cell, and above it the best run to there
  u32 high_strips;
};

// Rows pass through here, one for each thread at a time.
template <u32 kThreads>
struct RowStage {
  RowInput inputs[kThreads];
  RowOutput outputs[kThreads];
};

// A run is the best path to a cell or an earlier one of its row or column, less a further gap base
// for each cell between them.
template <typename Team>
class TeamFill {
 public:
  using Matrix = StripMatrix<Team::kSize>;

  // `edges` has a word for each line of a pass.
  GPUALIGN_HD TeamFill(const Scoring& scoring, const Fill& fill, Team team, const Matrix& matrix,
                       u32* edges, RowStage<Team::kSize>& stage)
      : scoring_(scoring),
        fill_(fill),
        team_(team),
        matrix_(matrix),
        edges_(edges),
        stage_(stage),
        below_floor_(halves::both(greater(2 * fill.floor - matrix.no_path - 1, 0))),
        // End to end, a deletion that keeps above the floor is short.
        scans_far_(scoring.local ||
                   scoring.deletion.longest(-fill.floor, 0) > i32{kNear * Strip::kColumns}) {}

  // Gives the highest score in local mode, if it reaches the floor.
  GPUALIGN_HD i32 compute(const u64* window) {
    const auto last_diagonal = static_cast<i32>(fill_.last_diagonal(scoring_));
    GPUALIGN_ROLLED
    for (u32 first = 0; first < matrix_.columns; first += Matrix::kPassColumns) {
      const i32 beyond = static_cast<i32>(first) - last_diagonal;
      Band rows{greater(beyond - 1, 0) / Matrix::kRowsAtOnce * Matrix::kRowsAtOnce, 0};
      if (beyond <= 0 || rows.first < edge_end_) rows.end = compute_pass(window, first, rows.first);
      as_leader(team_, [&] { matrix_.pass_rows[first / Matrix::kPassColumns] = rows; });
    }
    return static_cast<i32>(team_.max(greater(highest_ & 0xffff, highest_ >> 16))) / 2;
  }

 private:
  static constexpr u32 kWords = Strip::kWords;
  static constexpr u32 kNear = 4;  // threads
  static_assert(Team::kSize % Matrix::kRowsAtOnce == 0);

  // A thread's part of a pass.
  struct Columns {
    u32 choices[kWords];  // among a RowInput's scores
    u32 is_n[kWords];     // as is a column past the rectangle
    u32 runs[kWords];     // down to the row above `cells`
    Strip cells;
    u32 left;  // in its lower half, the cell before `cells`
  };

  [[nodiscard]] GPUALIGN_HD Columns start_columns(const u64* window, u32 column, u32 row) const {
    const u64 letters = column < matrix_.columns ? window[column / Strip::kColumns] : 0;
    Columns own;
    // Row 0 follows a score of 0 everywhere.
    own.left = row == 0 ? halves::both(-matrix_.no_path) : 0;
    for (u32 i = 0; i < kWords; ++i) {
      const auto low = static_cast<u32>(letters >> 8 * i & 7);
      const auto high = static_cast<u32>(letters >> 8 * (i + kWords) & 7);
      own.choices[i] = 0x1010 + low % kN * 0x22 + high % kN * 0x2200;
      own.is_n[i] = halves::of(low == kN || column + i >= matrix_.columns ? -1 : 0,
                               high == kN || column + i + kWords >= matrix_.columns ? -1 : 0);
      own.runs[i] = 0;
      own.cells.words[i] = own.left;
    }
    return own;
  }

  // Lines past the read's end only make up the number, and never gain.
  [[nodiscard]] GPUALIGN_HD RowInput input_of(u32 row) const {
    constexpr i32 kUnpayable = 1 << 14;
    const u32 rows = fill_.read.length;
    const PackedBase base = row < rows ? fill_.read[row] : PackedBase{kN, kUnpayable};
    const auto against = [&](u32 letter) { return 2 * column_score(scoring_, base, letter); };
    const auto cost = [&](i32 penalty, u32 in_row) {
      const bool is_barred = in_row >= rows || scoring_.bars_gaps(in_row, rows);
      return halves::both(-2 * (is_barred ? kUnpayable : penalty));
    };
    return {halves::of(against(0), against(1)),
            halves::of(against(2), against(3)),
            row < edge_end_ ? edges_[row] : 0,
            cost(scoring_.insertion.first, row),
            cost(scoring_.insertion.further, row - 1),
            cost(scoring_.deletion.first, row),
            cost(scoring_.deletion.first - scoring_.deletion.further, row)};
  }

  // The run to the cell before this thread's, from that within its left neighbour's strip.
  [[nodiscard]] GPUALIGN_HD i32 scan(i32 run) const {
    const i32 step = -2 * i32{Strip::kColumns} * scoring_.deletion.further;
    const auto extend = [&](u32 first, u32 end) {
      for (u32 distance = first; distance < lesser(end, u32{Team::kSize}); distance *= 2) {
        run = greater(run, team_.from_below(distance, run) + static_cast<i32>(distance) * step);
      }
    };
    extend(1, kNear);
    if (scans_far_) extend(kNear, Team::kSize);
    return run;
  }

  GPUALIGN_HD RowOutput compute_row(Columns& own, const RowInput input) {
    using halves::add_max;
    using halves::choose_bytes;
    constexpr u32 kLowers = 0x5410;
    constexpr u32 kUppers = 0x7632;
    const u32 n_score = halves::both(-2 * scoring_.n_penalty);
    const u32 further = halves::both(-2 * scoring_.deletion.further);
    const u32 across_half = halves::both(-2 * i32{kWords} * scoring_.deletion.further);
    u32(&cells)[kWords] = own.cells.words;

    // Without deletions, and the run within each half.
    u32 before = choose_bytes(own.left, cells[kWords - 1], kLowers);
    u32 run = 0;
    for (u32 i = 0; i < kWords; ++i) {
      const u32 score = choose_bytes(input.against_a_c, input.against_g_t, own.choices[i]);
      const u32 column = add_max(before, halves::choose_bits(own.is_n[i], n_score, score), 0);
      before = cells[i];
      own.runs[i] = add_max(own.runs[i], input.insertion_further, cells[i]);
      cells[i] = add_max(own.runs[i], input.insertion_first, column);
      run = i == 0 ? cells[i] : add_max(run, further, cells[i]);
    }

    const u32 edge = choose_bytes(cells[kWords - 1], add_max(run << 16, across_half, run), kUppers);
    own.left = team_.from_below(1, edge);
    if (team_.rank() == 0) own.left = input.edge;
    const auto carried = static_cast<u32>(scan(static_cast<i32>(own.left >> 16)));
    own.left = add_max(carried, input.deletion_opening, own.left);
    run = add_max(carried << 16, across_half, choose_bytes(carried, run, kLowers));
    for (u32& cell : cells) {
      const u32 without = cell;
      cell = add_max(run, input.deletion_first, without);
      run = add_max(run, further, without);
    }

    const u32 best = halves::max(halves::max(below_floor_, cells[0], cells[1]), cells[2], cells[3]);
    highest_ = halves::max(highest_, best, best);
    return {choose_bytes(cells[kWords - 1], run, kUppers), team_.ballot(best != below_floor_)};
  }

  // Gives the end of its rows.
  GPUALIGN_HD u32 compute_pass(const u64* window, u32 first_column, u32 row) {
    const u32 rank = team_.rank();
    Columns own = start_columns(window, first_column + rank * Strip::kColumns, row);
    Strip* stored = matrix_.strips + (matrix_.line(row, first_column) * Team::kSize + rank);
    u32 edge_end = 0;
    for (bool goes_on = true; goes_on && row < matrix_.pass_lines;) {
      const u32 count = lesser(u32{Team::kSize}, matrix_.pass_lines - row);
      stage_.inputs[rank] = input_of(row + rank);
      team_.sync();
      u32 done = 0;
      GPUALIGN_ROLLED
      do {
        RowOutput output{};
        // Unrolled, it would not stay in the smallest instruction cache.
        GPUALIGN_ROLLED
        for (u32 i = 0; i < Matrix::kRowsAtOnce; ++i, ++done, stored += Team::kSize) {
          output = compute_row(own, stage_.inputs[done]);
          team_.store_strip(stored, own.cells);
          if (rank == Team::kSize - 1) stage_.outputs[done] = output;
        }
        // End to end no path starts below row 0, so a pass is over once all have ended.
        goes_on = output.high_strips != 0 || scoring_.local || row + done <= edge_end_;
      } while (goes_on && done < count);
      team_.sync();
      const RowOutput output = rank < done ? stage_.outputs[rank] : RowOutput{};
      if (rank < done) {
        edges_[row + rank] = output.edge;
        matrix_.high_strips[matrix_.line(row + rank, first_column)] = output.high_strips;
      }
      const u32 with_paths = team_.ballot((output.edge & 0xffff) != 0);
      if (with_paths != 0) edge_end = row + floor_log2(with_paths) + 1;
      row += done;
    }
    edge_end_ = edge_end;
    return row;
  }

  const Scoring& scoring_;
  const Fill& fill_;
  Team team_;
  const Matrix& matrix_;
  u32* edges_;
  RowStage<Team::kSize>& stage_;
  u32 below_floor_;
  bool scans_far_;
  u32 edge_end_ = 0;  // from this row on, the last pass ended in no path
  u32 highest_ = 0;
};

}  // namespace gpualign::bowtie2
