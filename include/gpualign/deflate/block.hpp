// One block's plain bytes, and what the stages of its compression hand to each other:
//
//   link_positions ─ links ─▶ find_matches ─ Parse ─▶ BlockEncoder ─▶ a BGZF block
#pragma once

#include "gpualign/deflate/team.hpp"

namespace gpualign::deflate {

inline constexpr u32 kMostPlainBytes = 65280;
// Holds a block, plain or compressed, with room for loads that overrun the plain bytes.
inline constexpr u32 kBlockWords = 65536 / 4;

// The format allows matches of 3 bytes, but in BAM they cost about as much as their literals.
inline constexpr u32 kShortestMatch = 4;
inline constexpr u32 kLongestMatch = 258;
inline constexpr u32 kFarthestMatch = 32768;

// One thread parses a segment. An odd number of words keeps neighbours in different memory banks.
inline constexpr u32 kSegmentBytes = 68;
inline constexpr u32 kSegments = kMostPlainBytes / kSegmentBytes;
static_assert(kSegments * kSegmentBytes == kMostPlainBytes);

// Whatever lies past `size` may be loaded, but never shows in a result.
struct Plain {
  const u32* words;
  u32 size;

  [[nodiscard]] GPUALIGN_HD u32 byte(u32 at) const {
    return reinterpret_cast<const u8*>(words)[at];
  }
  // A GPU loads only aligned words.
  [[nodiscard]] GPUALIGN_HD u32 four_bytes(u32 at) const {
    return static_cast<u32>((u64{words[at / 4 + 1]} << 32 | words[at / 4]) >> (at % 4 * 8));
  }
  [[nodiscard]] GPUALIGN_HD u32 segments() const {
    return (size + kSegmentBytes - 1) / kSegmentBytes;
  }
};

struct Match {
  u32 offset : 7;  // from the start of its segment
  u32 length : 9;
  u32 distance : 16;
};

// The matches that start in each segment; the bytes between them are literals. The last match may
// reach into later segments, whose own parse then counts only from where it ends.
struct Parse {
  Match matches[kSegmentBytes / kShortestMatch][kSegments];
  u16 ends[kSegments];  // of the segment or of its last match, whichever is later
  u8 match_counts[kSegments];
};

// Calls literal(byte) and match(length, distance) for a segment's part of the block, in order.
template <typename OnLiteral, typename OnMatch>
GPUALIGN_HD void for_each_token(const Plain& plain, const Parse& parse, u32 segment,
                                const OnLiteral& literal, const OnMatch& match) {
  constexpr u32 kReach = (kLongestMatch + kSegmentBytes - 1) / kSegmentBytes;
  const u32 start = segment * kSegmentBytes;
  u32 at = start;
  for (u32 back = 1; back <= lesser(kReach, segment); ++back) {
    at = greater<u32>(at, parse.ends[segment - back]);
  }
  const u32 count = parse.match_counts[segment];
  for (u32 i = 0; i < count; ++i) {
    const Match next = parse.matches[i][segment];
    for (; at < start + next.offset; ++at) literal(plain.byte(at));
    // What is left of a match is a match at the same distance.
    const u32 end = start + next.offset + next.length;
    if (at + kShortestMatch > end) continue;
    match(end - at, next.distance);
    at = end;
  }
  for (const u32 end = parse.ends[segment]; at < end; ++at) literal(plain.byte(at));
}

}  // namespace gpualign::deflate
