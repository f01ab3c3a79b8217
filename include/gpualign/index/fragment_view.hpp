// From text offsets to positions in the references.
#pragma once

#include "gpualign/bits.hpp"
#include "gpualign/index/format.hpp"

namespace gpualign {

// Where a string lies in the references.
struct Place {
  static constexpr u32 kNowhere = ~u32{0};

  u32 fragment;  // kNowhere if it straddles two
  u32 position;  // within the fragment's reference
};

struct FragmentView {
  const Fragment* entries = nullptr;  // one more than `count`: the last starts at text_length
  const u32* buckets = nullptr;       // the fragment at every 2^bucket_shift-th text offset
  u64 text_length = 0;
  u32 count = 0;
  u32 bucket_shift = 0;
  bool whole_mirror = false;

  GPUALIGN_HD const Fragment& operator[](u32 fragment) const { return entries[fragment]; }

  // Places `length` letters that were found at `offset`, below text_length, of either text.
  [[nodiscard]] GPUALIGN_HD Place place(u64 offset, u32 length, bool mirror) const {
    if (offset + length > text_length) return {Place::kNowhere, 0};
    if (mirror && whole_mirror) offset = text_length - offset - length;
    u32 first = buckets[offset >> bucket_shift];
    u32 last = buckets[(offset >> bucket_shift) + 1];
    while (first < last) {
      const u32 middle = last - (last - first) / 2;
      if (entries[middle].text_start <= offset) {
        first = middle;
      } else {
        last = middle - 1;
      }
    }
    const Fragment fragment = entries[first];
    const u64 end = entries[first + 1].text_start;
    if (offset + length > end) return {Place::kNowhere, 0};
    const u64 within =
        mirror && !whole_mirror ? end - offset - length : offset - fragment.text_start;
    return {first, fragment.reference_start + static_cast<u32>(within)};
  }
};

}  // namespace gpualign
