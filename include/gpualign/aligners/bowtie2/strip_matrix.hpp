// The matrix of a fill as a warp stores it: eight columns for each thread, and as many passes of
// that width as the rectangle needs. It is a Matrix for backtrace.hpp.
#pragma once

#include "gpualign/aligners/bowtie2/backtrace.hpp"

namespace gpualign::bowtie2 {

// A thread's cells of one row. Word i holds its columns i and i + 4, so that the two halves of an
// instruction never depend on each other. Cells are stored less the value of "no path".
struct alignas(16) Strip {
  static constexpr u32 kWords = 4;
  static constexpr u32 kColumns = 2 * kWords;

  u32 words[kWords];
};

template <u32 kThreads>
struct StripMatrix {
  static constexpr u32 kPassColumns = Strip::kColumns * kThreads;
  static constexpr u32 kRowsAtOnce = 4;

  // A line is one row of one pass.
  Strip* strips;     // by line and thread
  u32* high_strips;  // for each line, a bit for each strip that has a cell at or above the floor
  Band* pass_rows;   // outside which a pass has no path
  u32 pass_lines;
  u32 columns;
  i32 no_path;

  static GPUALIGN_HD u32 pass_lines_for(u32 rows) {
    return (rows + kRowsAtOnce - 1) / kRowsAtOnce * kRowsAtOnce;
  }
  static GPUALIGN_HD u32 lines_for(u32 rows, u32 columns) {
    return (columns + kPassColumns - 1) / kPassColumns * pass_lines_for(rows);
  }

  [[nodiscard]] GPUALIGN_HD u32 line(u32 row, u32 column) const {
    return column / kPassColumns * pass_lines + row;
  }

  [[nodiscard]] GPUALIGN_HD i32 at(u32 row, u32 column) const {
    return no_path + (is_stored(row, column) ? cell(row, column) : 0);
  }

  GPUALIGN_HD void mark(u32 row, u32 column) const { cell(row, column) |= 1; }

  [[nodiscard]] GPUALIGN_HD Band band(u32 row) const {
    Band band{columns, 0};
    GPUALIGN_ROLLED
    for (u32 first = 0; first < columns; first += kPassColumns) {
      const u32 high = high_strips_at(row, first);
      if (high == 0) continue;
      band = {lesser(band.first, first + lowest_bit(high) * Strip::kColumns),
              lesser(first + (floor_log2(high) + 1) * Strip::kColumns, columns)};
    }
    return band;
  }

  template <typename Visit>
  GPUALIGN_HD void for_each_strip(u32 row, const Visit& visit) const {
    GPUALIGN_ROLLED
    for (u32 first = 0; first < columns; first += kPassColumns) {
      for (u32 high = high_strips_at(row, first); high != 0; high &= high - 1) {
        const u32 column = first + lowest_bit(high) * Strip::kColumns;
        if (column < columns) visit(column);
      }
    }
  }

 private:
  using Cell __attribute__((may_alias)) = i16;

  [[nodiscard]] GPUALIGN_HD bool is_stored(u32 row, u32 column) const {
    const Band rows = pass_rows[column / kPassColumns];
    return rows.first <= row && row < rows.end;
  }

  [[nodiscard]] GPUALIGN_HD u32 high_strips_at(u32 row, u32 column) const {
    return is_stored(row, column) ? high_strips[line(row, column)] : 0;
  }

  [[nodiscard]] GPUALIGN_HD Cell& cell(u32 row, u32 column) const {
    const u32 place = (column % kPassColumns & ~7U) | (column & 3) << 1 | (column >> 2 & 1);
    return reinterpret_cast<Cell*>(strips)[line(row, column) * kPassColumns + place];
  }
};

}  // namespace gpualign::bowtie2
