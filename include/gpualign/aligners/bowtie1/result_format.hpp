// How a read's result travels from the search to the output: a ReadResult, and a run of words
// that holds one hit range after another. A pair is two, the upstream mate's first.
//
//   HitRangeHeader
//   the range's size, low 32 bits
//   the number of places
//   its edits (tree.hpp), by read offset, in any order
//   per place: reference, position
//
// A deferred hit range has no places. It ends with the rows that are still to be located, as three
// numbers of two words each: the range's top, the next row, and how many are left.
#pragma once

#include "gpualign/bits.hpp"

namespace gpualign::bowtie1 {

struct HitRangeHeader {
  static constexpr u32 kWords = 3;
  static constexpr u32 kPlaceCountWord = 2;
  static constexpr u32 kDeferredWords = 6;

  static constexpr u32 kEditCountMask = (1 << 11) - 1;
  static constexpr u32 kReverse = 1 << 11;
  static constexpr u32 kSecondMate = 1 << 12;
  static constexpr u32 kMirror = 1 << 13;
  static constexpr u32 kDeferred = 1 << 14;
  static constexpr u32 kStratumShift = 15;   // two bits
  static constexpr u32 kSizeHighShift = 17;  // the rest of the range's size
};

struct alignas(16) ReadResult {
  static constexpr u32 kCutShort = 1;      // --maxbts ended the search
  static constexpr u32 kHasDeferred = 2;   // `hits` leaves out the deferred rows
  static constexpr u32 kDamagedIndex = 4;  // a row could not be located
  static constexpr u32 kNoRoom = 8;        // the batch's buffer was full: `words` were not stored
  static constexpr u32 kNoArena = 16;      // the GPU has too little memory for this search

  u32 first_word;
  u32 words;
  u32 hits;  // or pairs; also those that were only counted
  u32 flags;
};

// A row to locate, for deferred hit ranges. The answer, a text offset, replaces `row`.
struct RowQuery {
  u64 row;
  u64 mirror;
};

}  // namespace gpualign::bowtie1
