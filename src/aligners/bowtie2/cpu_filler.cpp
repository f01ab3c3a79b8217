#include "aligners/bowtie2/cpu_filler.hpp"

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "base/error.hpp"

namespace gpualign::bowtie2 {
namespace {

constexpr u32 kWidestVector = 16;
constexpr i16 kPastTheWindow = kN + 1;
constexpr i16 kReadN = kN + 2;

template <u32 kLanes>
struct Simd {
  typedef i16 Vector __attribute__((vector_size(2 * kLanes)));
  static constexpr auto kEachLane = std::make_index_sequence<kLanes>();

  static GPUALIGN_HD Vector all(i32 value) { return Vector{} + static_cast<i16>(value); }
  static GPUALIGN_HD Vector max(Vector a, Vector b) { return a > b ? a : b; }
  static GPUALIGN_HD Vector load(const i16* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
  }
  static GPUALIGN_HD void store(i16* to, Vector vector) { std::memcpy(to, &vector, sizeof vector); }

  static GPUALIGN_HD bool any(Vector vector) {
    u64 words[kLanes / 4];
    std::memcpy(words, &vector, sizeof words);
    u64 bits = 0;
    for (const u64 word : words) bits |= word;
    return bits != 0;
  }

  // Moves the lanes up, taking the last ones of `before` in.
  template <u32 kBy, std::size_t... kLane>
  static GPUALIGN_HD Vector shifted(Vector before, Vector vector, std::index_sequence<kLane...>) {
    return __builtin_shufflevector(before, vector, (kLanes - kBy + kLane)...);
  }
  template <std::size_t... kLane>
  static GPUALIGN_HD Vector last_lane(Vector vector, std::index_sequence<kLane...>) {
    return __builtin_shufflevector(vector, vector, (kLane * 0 + kLanes - 1)...);
  }

  // Each lane's best over itself and the lanes before it, which lose `step` for each lane.
  template <u32 kBy = 1>
  static GPUALIGN_HD Vector running_best(Vector vector, Vector step) {
    if constexpr (kBy == kLanes) {
      return vector;
    } else {
      return running_best<2 * kBy>(max(vector, shifted<kBy>(Vector{}, vector, kEachLane) - step),
                                   step + step);
    }
  }
};

// Cells are stored less the value of "no path", which thus is 0.
struct Matrix {
  i16* cells;
  Band* bands;
  u64 stride;
  u32 rows;
  u32 columns;
  i32 no_path;
  i32 floor;

  [[nodiscard]] i32 at(u32 row, u32 column) const {
    const bool is_stored = bands[row].first <= column && column < bands[row].end;
    return no_path + (is_stored ? cells[row * stride + column] : 0);
  }

  void mark(u32 row, u32 column) const { cells[row * stride + column] |= 1; }

  [[nodiscard]] Band band(u32 row) const {
    return {bands[row].first, std::min(bands[row].end, columns)};
  }

  template <typename Visit>
  void for_each_strip(u32 row, const Visit& visit) const {
    constexpr u32 kLanes = 8;
    using S = Simd<kLanes>;
    const i16* values = cells + row * stride;
    for (u32 first = bands[row].first, end = band(row).end; first < end; first += kLanes) {
      if (S::any(S::load(values + first) >= S::all(floor - no_path))) visit(first);
    }
  }
};

// `letters` holds each column's, and `insertions` is a row of scratch. Gives the highest score.
template <u32 kLanes>
GPUALIGN_HD i32 fill_rows(const Scoring& scoring, const Fill& fill, const Matrix matrix,
                          const i16* letters, i16* insertions) {
  using S = Simd<kLanes>;
  using Vector = typename S::Vector;
  const Vector none{};
  const Vector bonus = S::all(2 * scoring.bonus);
  const Vector n_score = S::all(-2 * scoring.n_penalty);
  const Vector insertion_first = S::all(2 * scoring.insertion.first);
  const Vector insertion_further = S::all(2 * scoring.insertion.further);
  const Vector deletion_extra = S::all(2 * (scoring.deletion.first - scoring.deletion.further));
  const Vector deletion_further = S::all(2 * scoring.deletion.further);
  Vector deletion_ramp = deletion_further;
  for (u32 lane = 1; lane < kLanes; ++lane) deletion_ramp[lane] *= static_cast<i16>(lane + 1);

  const OrientedRead read = fill.read;
  const i64 last_diagonal = fill.last_diagonal(scoring);
  Band above{0, matrix.columns};
  Vector highest = none;
  for (u32 row = 0; row < matrix.rows; ++row) {
    const PackedBase base = read[row];
    const Vector letter = S::all(base.letter == kN ? kReadN : base.letter);
    const Vector mismatch_score = S::all(-2 * base.penalty);
    const bool is_barred = scoring.bars_gaps(row, matrix.rows);
    i16* cells = matrix.cells + row * matrix.stride;
    Vector above_before = none;
    Vector deletions = none;  // the best path to the last column, were opening a gap free
    const i64 width = std::min<i64>(matrix.columns, row + last_diagonal + 1);
    u32 column = above.first;
    for (; column < width; column += kLanes) {
      if (column > above.end && !S::any(deletions > none)) break;
      const bool has_above = row > 0 && column < above.end;
      const Vector up = has_above ? S::load(cells + column - matrix.stride) : none;
      const Vector before = row == 0 ? S::all(-matrix.no_path)
                                     : S::template shifted<1>(above_before, up, S::kEachLane);
      above_before = up;
      const Vector theirs = S::load(letters + column);
      const Vector penalty = theirs == S::all(kN) ? n_score : mismatch_score;
      Vector best = S::max(before + (theirs == letter ? bonus : penalty), none);
      Vector inserted = none;
      if (!is_barred) {
        const Vector longer = has_above ? S::load(insertions + column) - insertion_further : none;
        inserted = S::max(S::max(up - insertion_first, longer), none);
        best = S::max(best, inserted);
        deletions = S::max(S::running_best(best, deletion_further), deletions - deletion_ramp);
        best = S::max(best, deletions - deletion_extra);
        deletions = S::last_lane(deletions, S::kEachLane);
      }
      S::store(insertions + column, inserted);
      S::store(cells + column, best);
      highest = S::max(highest, best);
    }
    above.end = column;
    // End to end no path starts below row 0, so the band follows those that are left.
    if (!scoring.local) {
      while (above.first < above.end && !S::any(S::load(cells + above.first)))
        above.first += kLanes;
      if (above.first == above.end) break;
      while (!S::any(S::load(cells + above.end - kLanes))) above.end -= kLanes;
    }
    matrix.bands[row] = above;
  }
  i32 top = 0;
  for (u32 lane = 0; lane < kLanes; ++lane) top = std::max<i32>(top, highest[lane]);
  return (top + matrix.no_path) / 2;
}

#ifdef __x86_64__
__attribute__((target("avx2")))
#endif
i32 fill_rows_widely(const Scoring& scoring, const Fill& fill, const Matrix& matrix,
                     const i16* letters, i16* insertions) {
  return fill_rows<kWidestVector>(scoring, fill, matrix, letters, insertions);
}

bool has_avx2() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2");
#else
  return false;
#endif
}

}  // namespace

CpuFiller::CpuFiller(bool may_use_avx2) : uses_avx2_(may_use_avx2 && has_avx2()) {}

void CpuFiller::compute(const Context& context, Fill& fill, Arena& arena) {
  const Scoring& scoring = context.settings.scoring;
  const u32 rows = fill.read.length;
  const u64 stride = (u64{fill.columns} + kWidestVector - 1) / kWidestVector * kWidestVector;
  if (rows * stride > kMostCells) {
    throw InputError("a read's length times the fragment length is above the limit of " +
                     std::to_string(kMostCells) + "; lower -X");
  }
  window_.resize(fill.window_words());
  read_window(context, fill, OneThread(), window_.data());
  columns_.assign(2 * stride, kPastTheWindow);
  std::copy_n(reinterpret_cast<const u8*>(window_.data()), fill.columns, columns_.begin());
  cells_.clear();
  cells_.resize(rows * stride * sizeof(i16));
  bands_.assign(rows, {0, 0});
  const Matrix matrix{reinterpret_cast<i16*>(cells_.data()),
                      bands_.data(),
                      stride,
                      rows,
                      fill.columns,
                      2 * fill.no_path(scoring),
                      2 * fill.floor};
  i16* insertions = columns_.data() + stride;
  const i32 highest = uses_avx2_
                          ? fill_rows_widely(scoring, fill, matrix, columns_.data(), insertions)
                          : fill_rows<8>(scoring, fill, matrix, columns_.data(), insertions);

  edits_.resize(std::max<u64>(edits_.size(), rows + stride));
  groups_.resize(std::max<u64>(groups_.size(), rows));
  for (;;) {
    const TraceMemory memory{
        window_.data(),
        edits_.data(),
        {candidates_.data(), static_cast<u32>(candidates_.size()), groups_.data()}};
    Backtrace backtrace(scoring, fill, OneThread(), matrix, memory, highest);
    if (backtrace.list_attempts(arena, [] { return false; })) break;
    candidates_.resize(std::max<u64>(4096, 4 * candidates_.size()));
  }
}

}  // namespace gpualign::bowtie2
