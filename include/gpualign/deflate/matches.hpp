// LZ77: hash chains over a whole block, then a lazy parse of all its segments at once.
#pragma once

#include "gpualign/deflate/block.hpp"

namespace gpualign::deflate {

inline constexpr u32 kHashedBytes = 5;
inline constexpr u32 kHashBits = 13;
// So many positions are linked at once, and cannot see each other. BAM records are longer.
inline constexpr u32 kLinkStep = 64;
// On real reads, twice as many make a BAM about 1% smaller, and half as many 2% larger.
inline constexpr u32 kMostCandidates = 8;
// A match this long is taken without looking for a better one.
inline constexpr u32 kGoodMatch = 128;

struct LinkScratch {
  static constexpr u32 kTile = 64 * kLinkStep;
  u32 latest[1U << kHashBits];
  u16 hashes[kTile];
};

// Sets links[p] to an earlier position whose next bytes hash as p's do, or to 0 for none.
template <typename Team>
GPUALIGN_HD void link_positions(const Team& team, const Plain& plain, LinkScratch& scratch,
                                u16* links) {
  const u32 positions = plain.size - lesser(plain.size, kHashedBytes - 1);
  team.for_each(1U << kHashBits, [&](u32 hash) { scratch.latest[hash] = 0; });
  for (u32 tile = 0; tile < positions; tile += LinkScratch::kTile) {
    const u32 count = lesser(LinkScratch::kTile, positions - tile);
    team.for_each(count, [&](u32 i) {
      const u32 sum =
          plain.four_bytes(tile + i) * 0x9E3779B1U + plain.byte(tile + i + 4) * 0x85EBCA6BU;
      scratch.hashes[i] = static_cast<u16>(sum >> (32 - kHashBits));
    });
    for (u32 step = 0; step < count; step += kLinkStep) {
      const u32 width = lesser(kLinkStep, count - step);
      const u16* hashes = scratch.hashes + step;
      const u32 first = tile + step;
      team.for_each(width, [&](u32 i) { links[first + i] = scratch.latest[hashes[i]]; });
      team.for_each(width, [&](u32 i) { shared_max(scratch.latest[hashes[i]], first + i); });
    }
  }
}

struct Candidate {
  u32 length = 0;
  u32 distance = 0;

  // Roughly the bits that it saves.
  [[nodiscard]] GPUALIGN_HD int gain() const {
    return length == 0 ? 0 : static_cast<int>(6 * length - floor_log2(distance)) - 12;
  }
};

GPUALIGN_HD u32 common_length(const Plain& plain, u32 earlier, u32 at, u32 most) {
  for (u32 length = 0; length < most; length += 4) {
    const u32 difference = plain.four_bytes(earlier + length) ^ plain.four_bytes(at + length);
    if (difference != 0) return lesser(most, length + lowest_bit(difference) / 8);
  }
  return most;
}

// The match at `at` that gains most, of those longer than `to_beat`; or none.
GPUALIGN_HD Candidate best_match(const Plain& plain, const u16* links, u32 at, u32 to_beat) {
  const u32 most = lesser(kLongestMatch, plain.size - at);
  Candidate best;
  if (to_beat >= most || most < kHashedBytes || at == 0) return best;
  u32 last_four = plain.four_bytes(at + to_beat - 3);
  // The links miss a run of one byte, so the byte before is tried first.
  u32 earlier = at - 1;
  for (u32 tried = 0; tried <= kMostCandidates; ++tried) {
    const u32 next = links[tried == 0 ? at : earlier];
    if (plain.four_bytes(earlier + to_beat - 3) == last_four) {
      const Candidate found{common_length(plain, earlier, at, most), at - earlier};
      if (found.length > to_beat && found.gain() > best.gain()) {
        best = found;
        to_beat = found.length;
        if (to_beat >= lesser(kGoodMatch, most)) break;
        last_four = plain.four_bytes(at + to_beat - 3);
      }
    }
    if (next == 0 || at - next > kFarthestMatch) break;
    earlier = next;
  }
  return best;
}

GPUALIGN_HD void parse_segment(const Plain& plain, const u16* links, u32 segment, Parse& parse) {
  const u32 start = segment * kSegmentBytes;
  const u32 end = lesser(start + kSegmentBytes, plain.size);
  u32 count = 0;
  u32 at = start;
  Candidate held;  // starts at `at - 1`, and is taken unless `at` has a better one
  // One search a turn, so that the threads of a warp search together.
  while (at < end || held.length != 0) {
    Candidate found;
    if (at < end && held.length < kGoodMatch) {
      found = best_match(plain, links, at, greater(held.length, kShortestMatch) - 1);
    }
    if (held.length != 0 && found.gain() <= held.gain()) {
      parse.matches[count++][segment] = {at - 1 - start, held.length, held.distance};
      at += held.length - 1;
      held = {};
    } else {
      held = found;
      ++at;
    }
  }
  parse.match_counts[segment] = static_cast<u8>(count);
  parse.ends[segment] = static_cast<u16>(at);
}

template <typename Team>
GPUALIGN_HD void find_matches(const Team& team, const Plain& plain, const u16* links,
                              Parse& parse) {
  team.for_each(plain.segments(),
                [&](u32 segment) { parse_segment(plain, links, segment, parse); });
}

}  // namespace gpualign::deflate
