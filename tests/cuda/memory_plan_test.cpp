#include "cuda/aligners/bowtie1/memory_plan.hpp"

#include <gtest/gtest.h>

namespace gpualign::bowtie1 {
namespace {

constexpr std::uint64_t kGiB = std::uint64_t{1} << 30;
constexpr std::uint64_t kManyReads = 10'000'000'000;
constexpr IndexSize kHuman{
    .bytes = 3'900'000'000, .text_length = 3'100'000'000, .halves = 2, .large = false};

TEST(MemoryPlan, FitsEveryCardThatIsLargeEnough) {
  for (std::uint64_t spare = 0; spare < 200 * kGiB; spare = spare * 5 / 4 + 999'983) {
    const std::uint64_t available = least_bytes(kHuman) + spare;
    const MemoryPlan plan = plan_memory(available, kHuman, kManyReads, {});
    const std::uint64_t kmers = 2 * IndexView().kmer_table_bytes(plan.kmer_length);
    const std::uint64_t dense = plan.dense_samples ? 2 * kHuman.text_length : 0;
    ASSERT_LT(plan.search_bytes, available);
    EXPECT_LE(kHuman.bytes + kmers + dense + plan.jobs * plan.job_bytes + plan.search_bytes,
              available);
    EXPECT_GE(plan.search_bytes, kGiB / 8);
    EXPECT_GE(plan.jobs, 12U);
    EXPECT_GE(plan.result_words(), 1U << 20);
  }
}

TEST(MemoryPlan, DropsOptionalTablesOnSmallCards) {
  const MemoryPlan large = plan_memory(78 * kGiB, kHuman, kManyReads, {});
  EXPECT_EQ(large.kmer_length, 14U);
  EXPECT_TRUE(large.dense_samples);
  const MemoryPlan small = plan_memory(6 * kGiB, kHuman, kManyReads, {});
  EXPECT_EQ(small.kmer_length, 12U);
  EXPECT_FALSE(small.dense_samples);
  EXPECT_EQ(plan_memory(least_bytes(kHuman), kHuman, kManyReads, {}).kmer_length, 0U);
}

TEST(MemoryPlan, DerivesOnlyWhatTheReadsRepay) {
  const MemoryPlan one_read = plan_memory(78 * kGiB, kHuman, 1, {});
  EXPECT_EQ(one_read.kmer_length, 5U);
  EXPECT_FALSE(one_read.dense_samples);
  EXPECT_FALSE(plan_memory(78 * kGiB, kHuman, 40'000'000, {}).dense_samples);
  EXPECT_TRUE(plan_memory(78 * kGiB, kHuman, 600'000'000, {}).dense_samples);
}

TEST(MemoryPlan, LentArenasFollowTheDemandInFewSteps) {
  std::uint64_t stock = 0;
  unsigned allocations = 0;
  for (std::uint64_t borrowers = 0; borrowers < 10'000; ++borrowers) {
    const std::uint64_t added = arenas_to_add(stock, borrowers);
    stock += added;
    allocations += added > 0 ? 1 : 0;
    ASSERT_GE(stock, borrowers + borrowers / 4);
    ASSERT_LE(stock, borrowers + borrowers / 2 + 1);
    ASSERT_EQ(arenas_to_add(stock, borrowers), 0U);
  }
  EXPECT_LT(allocations, 60U);
}

}  // namespace
}  // namespace gpualign::bowtie1
