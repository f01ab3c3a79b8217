// Aligns a read along one diagonal, where its floor leaves no room for a gap.
#pragma once

#include "gpualign/aligners/bowtie2/read_state.hpp"

namespace gpualign::bowtie2 {

struct UngappedResult {
  const Alignment* alignment = nullptr;
  bool undecided = false;  // several local pieces reach the floor, so a fill must choose
};

// Stores an alignment without gaps, whose edits are still to be found.
GPUALIGN_HD const Alignment* store_with_mismatches(const Context& context, Arena& arena,
                                                   const OrientedRead& read, Alignment alignment) {
  Alignment* stored = nullptr;
  GPUALIGN_ROLLED
  for (u32 pass = 0; pass < 2; ++pass) {
    ReferenceCursor reference(context.index, alignment.reference, alignment.position);
    u16 count = 0;
    GPUALIGN_ROLLED
    for (u32 row = alignment.first_row; row < alignment.end_row; ++row) {
      const u32 letter = reference.letter(u64{alignment.position} + row - alignment.first_row);
      if (letter == read.letter(row) && letter != kN) continue;
      if (stored != nullptr) {
        stored->edits()[count] = {static_cast<u16>(row), Edit::kMismatch, static_cast<u8>(letter)};
      }
      ++count;
    }
    alignment.edit_count = count;
    if (stored == nullptr) stored = alignment.stored_in(arena);
  }
  return stored;
}

GPUALIGN_HD UngappedResult align_ungapped(const Context& context, Arena& arena, const Mate& mate,
                                          Diagonal diagonal) {
  const Scoring& scoring = context.settings.scoring;
  const OrientedRead read = mate.oriented(diagonal.reverse);
  if (diagonal.position < 0 ||
      diagonal.position + read.length > context.reference_length(diagonal.reference)) {
    return {};
  }
  ReferenceCursor reference(context.index, diagonal.reference, diagonal.position);
  u32 ns = 0;
  i32 sum = 0;
  i32 best = 0;
  u32 piece_start = 0;
  u32 pieces = 0;
  u32 first_row = 0;
  u32 end_row = read.length;
  GPUALIGN_ROLLED
  for (u32 row = 0; row < read.length; ++row) {
    const u32 letter = reference.letter(diagonal.position + row);
    ns += letter == kN || read.letter(row) == kN ? 1 : 0;
    sum += column_score(scoring, read[row], letter);
    if (!scoring.local) {
      if (sum < mate.floor) return {};
      best = sum;
      continue;
    }
    if (sum >= mate.floor && sum >= best) {
      best = sum;
      end_row = row + 1;
      if (pieces == 0 || first_row != piece_start) ++pieces;
      first_row = piece_start;
    }
    if (sum <= 0) {
      sum = 0;
      piece_start = row + 1;
    }
  }
  if (ns > mate.packed.n_ceiling || best < mate.floor || (scoring.local && pieces == 0)) return {};
  if (pieces > 1) return {nullptr, true};
  return {store_with_mismatches(
      context, arena, read,
      {diagonal.reference, static_cast<u32>(diagonal.position + first_row), static_cast<i16>(best),
       static_cast<u16>(end_row - first_row), static_cast<u16>(first_row),
       static_cast<u16>(end_row), 0, diagonal.reverse, false})};
}

}  // namespace gpualign::bowtie2
