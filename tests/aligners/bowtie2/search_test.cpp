#include "aligners/bowtie2/fixture.hpp"

namespace gpualign::bowtie2 {
namespace {

using CpuSearchTest = SearchFixture;

// Each read overflows at a different point of its search.
TEST_P(CpuSearchTest, ArenaSizeChangesNoResult) {
  u64 reruns = 0;
  for (unsigned i = 0; i < kReads; ++i) {
    CpuSearch search(context_.get(), 64 + 40 * i);
    EXPECT_EQ(words_of(search.search(reads_[i])), expected_[i]) << i;
    reruns += search.reruns();
  }
  EXPECT_GT(reruns, kReads / 2);
}

TEST_P(CpuSearchTest, VectorWidthChangesNoResult) {
  CpuSearch search(context_.get(), CpuSearch::kUsualArenaBytes, false);
  unsigned gapped = 0;
  for (unsigned i = 0; i < kReads; ++i) {
    const Result& result = search.search(reads_[i]);
    EXPECT_EQ(words_of(result), expected_[i]) << i;
    gapped += result.printed[0] > 0 && result.first_alignment()->has_gaps ? 1 : 0;
  }
  EXPECT_GT(gapped, 10U);
}

INSTANTIATE_TEST_SUITE_P(Options, CpuSearchTest, kOptionSets);

}  // namespace
}  // namespace gpualign::bowtie2
