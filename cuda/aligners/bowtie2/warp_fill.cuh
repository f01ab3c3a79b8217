// A warp computes one fill. Each thread owns eight columns and runs one row behind its left
// neighbour, so that all it needs arrives by one shuffle. Wider rectangles take several passes.
#pragma once

#include "gpualign/aligners/bowtie2/backtrace.hpp"

namespace gpualign::bowtie2 {

struct Warp {
  static constexpr u32 kSize = 32;
  static constexpr u32 kAll = ~u32{0};

  static __device__ __forceinline__ u32 rank() { return threadIdx.x % kSize; }
  static __device__ __forceinline__ void sync() { __syncwarp(); }
  static __device__ __forceinline__ u64 max(u64 value) {
    sync();
    for (u32 distance = kSize / 2; distance > 0; distance /= 2) {
      value = greater(value, __shfl_xor_sync(kAll, value, distance));
    }
    return value;
  }
};

// Cells lie in the order in which they are computed, less the value of "no path", which thus is 0.
struct WarpMatrix {
  static constexpr u32 kThreadColumns = 8;
  static constexpr u32 kPassColumns = kThreadColumns * Warp::kSize;

  uint4* strips;    // by pass, step and thread
  u32* pass_steps;  // after which a pass had no path left
  u32 rows;
  u32 columns;
  i32 no_path;

  static GPUALIGN_HD u64 passes_for(u64 columns) {
    return (columns + kPassColumns - 1) / kPassColumns;
  }
  static GPUALIGN_HD u64 strips_for(u64 rows, u64 columns) {
    return passes_for(columns) * (rows + Warp::kSize) * Warp::kSize;
  }

  __device__ __forceinline__ uint4& strip(u32 pass, u32 step, u32 thread) const {
    return strips[(pass * (rows + Warp::kSize) + step) * Warp::kSize + thread];
  }

  __device__ __forceinline__ i16& cell(u32 row, u32 column) const {
    const u32 thread = column / kThreadColumns % Warp::kSize;
    return reinterpret_cast<i16*>(
        &strip(column / kPassColumns, row + thread, thread))[column % kThreadColumns];
  }

  __device__ __forceinline__ i32 at(u32 row, u32 column) const {
    const u32 step = row + column / kThreadColumns % Warp::kSize;
    return no_path + (step < pass_steps[column / kPassColumns] ? cell(row, column) : 0);
  }

  __device__ __forceinline__ void mark(u32 row, u32 column) const { cell(row, column) |= 1; }

  template <typename Visit>
  __device__ __forceinline__ void for_each_from(u32 first_row, i32 least,
                                                const Visit& visit) const {
    const u32 thread = Warp::rank();
    least -= no_path;
    for (u32 pass = 0, first = thread * kThreadColumns; first < columns;
         ++pass, first += kPassColumns) {
      const u32 end = lesser(rows + thread, pass_steps[pass]);
      for (u32 step = first_row + thread; step < end; ++step) {
        const uint4 values = strip(pass, step, thread);
        const u32 best = __vmaxs2(__vmaxs2(values.x, values.y), __vmaxs2(values.z, values.w));
        if (static_cast<i32>(greater(best >> 16, best & 0xffff)) < least) continue;
        GPUALIGN_ROLLED
        for (u32 column = first; column < lesser(first + kThreadColumns, columns); ++column) {
          const i32 value = cell(step - thread, column);
          if (value >= least) visit(step - thread, column, value + no_path);
        }
      }
    }
  }
};

// `edge` has a word for each row, which carries the last column from one pass to the next. Gives
// the highest score.
__device__ __forceinline__ i32 fill_by_warp(const Scoring& scoring, const OrientedRead read,
                                            const u8* window, const WarpMatrix& matrix, u32* edge) {
  constexpr u32 kColumns = WarpMatrix::kThreadColumns;
  constexpr i32 kPastTheWindow = kN + 1;
  constexpr i32 kReadN = kN + 2;
  constexpr i32 kUnpayable = 1 << 20;
  const u32 thread = Warp::rank();
  const i32 bonus = 2 * scoring.bonus;
  const i32 n_score = -2 * scoring.n_penalty;
  i32 highest = 0;
  u32 edge_rows = 0;  // below them the edge has no path
  for (u32 pass = 0, left_end = 0; left_end < matrix.columns;
       ++pass, left_end += WarpMatrix::kPassColumns) {
    const u32 threads =
        lesser((matrix.columns - left_end + kColumns - 1) / kColumns, u32{Warp::kSize});
    i32 letters[kColumns];
    i32 above[kColumns];
    i32 inserted[kColumns];
#pragma unroll
    for (u32 i = 0; i < kColumns; ++i) {
      const u32 column = left_end + thread * kColumns + i;
      letters[i] = column < matrix.columns ? window[column] : kPastTheWindow;
      // Row 0 follows a score of 0 everywhere. It takes no gap, so nothing else sees these.
      above[i] = -matrix.no_path;
      inserted[i] = 0;
    }
    i32 above_left = -matrix.no_path;
    u32 handed_on = 0;  // the last column's best score, and above it that of a deletion
    u32 next_edge_rows = 0;
    u32 step = 0;
    for (bool goes_on = true; goes_on;) {
      u32 from_left = __shfl_up_sync(Warp::kAll, handed_on, 1);
      const u32 row = step - thread;
      bool has_path = false;
      if (row < matrix.rows && thread < threads) {
        if (thread == 0) from_left = row < edge_rows ? edge[row] : 0;
        const PackedBase base = read[row];
        const i32 letter = base.letter == kN ? kReadN : base.letter;
        const i32 mismatch_score = -2 * base.penalty;
        const i32 barrier = scoring.bars_gaps(row, matrix.rows) ? kUnpayable : 0;
        const i32 insertion_first = -2 * scoring.insertion.first - barrier;
        const i32 insertion_further = -2 * scoring.insertion.further - barrier;
        const i32 deletion_first = -2 * scoring.deletion.first - barrier;
        const i32 deletion_further = -2 * scoring.deletion.further;
        i32 left = static_cast<i32>(from_left & 0xffff);
        i32 deleted = static_cast<i32>(from_left >> 16);
        i32 before = above_left;
        i32 best = 0;
        above_left = left;
#pragma unroll
        for (u32 i = 0; i < kColumns; ++i) {
          const i32 score = letters[i] == letter ? bonus
                            : letters[i] == kN   ? n_score
                                                 : mismatch_score;
          inserted[i] =
              __viaddmax_s32_relu(above[i], insertion_first, inserted[i] + insertion_further);
          deleted = __viaddmax_s32_relu(left, deletion_first, deleted + deletion_further);
          left = __vimax3_s32(before + score, inserted[i], deleted);
          before = above[i];
          above[i] = left;
          best = greater(best, left);
        }
        const auto pair = [&](u32 i) { return static_cast<u32>(above[i] | above[i + 1] << 16); };
        matrix.strip(pass, step, thread) = {pair(0), pair(2), pair(4), pair(6)};
        handed_on = static_cast<u32>(left | deleted << 16);
        if (thread == Warp::kSize - 1) {
          edge[row] = handed_on;
          if (left > 0) next_edge_rows = row + 1;
        }
        highest = greater(highest, best);
        has_path = best > 0 || above_left > 0;
      }
      ++step;
      // End to end no path starts below row 0, so a pass is over once all have ended.
      goes_on =
          __any_sync(Warp::kAll, has_path) || scoring.local || step < greater(threads, edge_rows);
      goes_on &= step + 1 < matrix.rows + threads;
    }
    if (thread == 0) matrix.pass_steps[pass] = step;
    edge_rows = __shfl_sync(Warp::kAll, next_edge_rows, Warp::kSize - 1);
    Warp::sync();
  }
  return (static_cast<i32>(Warp::max(highest)) + matrix.no_path) / 2;
}

}  // namespace gpualign::bowtie2
