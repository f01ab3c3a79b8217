// How long the search kernel's next launch may last.
#pragma once

#include "gpualign/bits.hpp"

namespace gpualign::bowtie1 {

// What the last launch and the time since have shown.
struct SliceOutlook {
  u64 queued_reads = 0;
  double reads_per_ms = 0;
  bool arenas_wanted = false;  // the pools are filled only between launches
  bool card_wanted = false;    // by another kernel
};

// The card idles between launches, so a slice is long unless something would wait for its end.
[[nodiscard]] inline u32 slice_microseconds(u32 short_slice, const SliceOutlook& outlook) {
  constexpr u32 kLongSliceFactor = 5;
  const u32 long_slice = kLongSliceFactor * short_slice;
  const bool queue_lasts =
      static_cast<double>(outlook.queued_reads) > outlook.reads_per_ms * long_slice / 1e3;
  return queue_lasts && !outlook.arenas_wanted && !outlook.card_wanted ? long_slice : short_slice;
}

}  // namespace gpualign::bowtie1
