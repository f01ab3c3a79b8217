// An alignment of one read, and the record of where the search has already been.
#pragma once

#include "gpualign/aligners/bowtie2/arena.hpp"

namespace gpualign::bowtie2 {

struct alignas(4) Edit {
  enum Kind : u8 { kMismatch, kInsertion, kDeletion };

  u16 row;  // of a deleted base: the row after it
  Kind kind;
  u8 reference_letter;
};

// Its edits follow it in memory, from left to right.
struct Alignment {
  u32 reference;
  u32 position;  // of the leftmost base that is not clipped
  i16 score;
  u16 extent;  // reference bases
  u16 first_row;
  u16 end_row;
  u16 edit_count;
  bool reverse;
  bool has_gaps;

  [[nodiscard]] GPUALIGN_HD const Edit* edits() const {
    return reinterpret_cast<const Edit*>(this + 1);
  }
  [[nodiscard]] GPUALIGN_HD Edit* edits() { return reinterpret_cast<Edit*>(this + 1); }
  [[nodiscard]] GPUALIGN_HD u32 words() const {
    return (sizeof(Alignment) + edit_count * sizeof(Edit)) / sizeof(u32);
  }
  [[nodiscard]] GPUALIGN_HD i64 end_position() const { return i64{position} + extent; }

  // A copy with room for its edits; null on overflow.
  [[nodiscard]] GPUALIGN_HD Alignment* stored_in(Arena& arena) const {
    auto* copy = reinterpret_cast<Alignment*>(arena.allocate<u32>(words()));
    if (copy != nullptr) *copy = *this;
    return copy;
  }
};

// Where row 0 of a read would lie if it had no gaps.
struct Diagonal {
  u32 reference;
  bool reverse;
  i64 position;
};

// The diagonals that each mate has tried, and three sets of cells that alignments have taken.
class Visited {
 public:
  // Sets 0 and 1 belong to the mates.
  static constexpr u32 kSharedSet = 2;

  // Marks the diagonals within `reach` of one. True if that one was new to the mate.
  GPUALIGN_HD bool mark(const Context& context, Arena& arena, u32 mate, Diagonal diagonal,
                        u32 reach) {
    const u64 centre = number_of(context, diagonal.reference, diagonal.position);
    bool is_new = false;
    for (u64 first = centre - reach; first <= centre + reach; first = (first | 63) + 1) {
      const u64 last = lesser(first | 63, centre + reach);
      const u64 bits = (~u64{0} << first % 64) & (~u64{0} >> (63 - last % 64));
      const u64 key = key_of(first / 64, kDiagonalSets + mate, diagonal.reverse);
      u64* marks = table_.find(key, [](u64) { return true; });
      if (first / 64 == centre / 64) is_new = marks == nullptr || (*marks >> centre % 64 & 1) == 0;
      if (marks == nullptr) {
        table_.add(arena, key, bits);
      } else {
        *marks |= bits;
      }
    }
    return is_new;
  }

  // Adds an alignment's cells to a set, unless it shares one with the set.
  GPUALIGN_HD bool claim(const Context& context, Arena& arena, u32 set,
                         const Alignment& alignment) {
    const u64 origin = number_of(context, alignment.reference, alignment.position);
    bool is_free = true;
    for_each_run(alignment, [&](i64 shift, u32 first_row, u32 end_row) {
      const auto overlaps = [=](u64 rows) {
        return rows >> 32 < end_row && first_row < static_cast<u32>(rows);
      };
      is_free &= table_.find(key_of(origin + shift, set, alignment.reverse), overlaps) == nullptr;
    });
    if (!is_free) return false;
    for_each_run(alignment, [&](i64 shift, u32 first_row, u32 end_row) {
      table_.add(arena, key_of(origin + shift, set, alignment.reverse),
                 u64{first_row} << 32 | end_row);
    });
    return true;
  }

 private:
  static constexpr u32 kDiagonalSets = 3;

  // Calls visit(shift, first_row, end_row) for each run of cells on one diagonal, which lies at
  // `shift` from the alignment's position.
  //
  // Bowtie 2 counts rows from the read's end here, but edits from the end of the clip. So after a
  // left clip it takes gaps too early, and takes none if the first edit would fall in the clip.
  template <typename Visit>
  static GPUALIGN_HD void for_each_run(const Alignment& alignment, const Visit& visit) {
    const u32 clip = alignment.first_row;
    const Edit* edit = alignment.edits();
    const Edit* end = edit + alignment.edit_count;
    if (!alignment.has_gaps || edit->row < 2 * clip) edit = end;
    i64 shift = -i64{clip};
    u32 first_row = clip;
    for (; edit != end; ++edit) {
      const u32 row = edit->row - clip;
      if (edit->kind == Edit::kMismatch || (edit->kind == Edit::kDeletion && row == clip)) continue;
      const bool is_inserted = edit->kind == Edit::kInsertion;
      const u32 last_row = is_inserted ? row : row - 1;
      if (!is_inserted) --edit;
      for (;
           edit + 1 != end && edit[1].kind == Edit::kDeletion && edit[1].row - clip == last_row + 1;
           ++edit) {
        visit(shift++, first_row, last_row + 1);
        first_row = last_row;
      }
      if (is_inserted) {
        visit(shift--, first_row, last_row + 1);
        first_row = last_row + 1;
      }
    }
    if (first_row < alignment.end_row) visit(shift, first_row, u32{alignment.end_row});
  }

  // Numbers the diagonals of all references, with room for those that overhang an end.
  static GPUALIGN_HD u64 number_of(const Context& context, u32 reference, i64 position) {
    constexpr u64 kSpacing = 4 * (kLongestRead + kLargestScore);
    return context.reference_starts[reference] + (reference + u64{1}) * kSpacing + position;
  }

  static GPUALIGN_HD u64 key_of(u64 number, u32 set, bool reverse) {
    return number << 4 | set << 1 | (reverse ? 1 : 0);
  }

  HashTable table_;
};

}  // namespace gpualign::bowtie2
