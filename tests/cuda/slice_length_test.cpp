#include "cuda/aligners/bowtie1/slice_length.hpp"

#include <gtest/gtest.h>

namespace gpualign::bowtie1 {
namespace {

constexpr u32 kShort = 4000;
constexpr u32 kLong = 20'000;

TEST(SliceLength, IsLongWhileTheQueueOutlastsALongSlice) {
  SliceOutlook outlook{.queued_reads = 2001, .reads_per_ms = 100};
  EXPECT_EQ(slice_microseconds(kShort, outlook), kLong);
  outlook.queued_reads = 1999;
  EXPECT_EQ(slice_microseconds(kShort, outlook), kShort);
}

TEST(SliceLength, IsShortWhileOnlySlowReadsAreLeft) {
  EXPECT_EQ(slice_microseconds(kShort, {.queued_reads = 0, .reads_per_ms = 0}), kShort);
}

TEST(SliceLength, IsShortWhileArenasOrOtherKernelsAwaitItsEnd) {
  EXPECT_EQ(slice_microseconds(kShort, {.queued_reads = 1'000'000, .arenas_wanted = true}), kShort);
  EXPECT_EQ(slice_microseconds(kShort, {.queued_reads = 1'000'000, .card_wanted = true}), kShort);
}

}  // namespace
}  // namespace gpualign::bowtie1
