#include "support/gpu.hpp"

#include <array>

#include "aligners/bowtie2/fixture.hpp"
#include "cuda/runtime/device.hpp"

namespace gpualign::bowtie2 {
namespace {

constexpr double kUnhurried = 10'000;  // ms, enough for any fill under compute-sanitizer

class GpuSearchTest : public SearchFixture {
 protected:
  std::unique_ptr<Backend> compare(const GpuTuning& tuning, double kernel_ms) {
    DeviceOptions device;
    device.kernel_ms = kernel_ms;
    auto backend = make_gpu_backend(setup_, open_cards(device, select_gpus(device)), tuning);
    static_cast<void>(backend->submit(reads_));  // a job that is dropped must not disturb the next
    const auto job = backend->submit(reads_);
    for (unsigned i = 0; i < kReads; ++i)
      EXPECT_EQ(words_of(job->next_result()), expected_[i]) << i;
    return backend;
  }
};

TEST_P(GpuSearchTest, GivesTheResultsOfTheCpu) {
  GPUALIGN_NEED_GPU();
  EXPECT_EQ(compare({}, kUnhurried)->reads_left_to_cpu(), 0U);
}

TEST_P(GpuSearchTest, LittleMemoryAndShortLaunchesChangeNoResult) {
  GPUALIGN_NEED_GPU();
  const auto backend = compare({.arena_bytes = 8192, .job_bytes = 4096}, 0.05);
  EXPECT_GT(backend->reads_left_to_cpu(), 0U);
}

TEST_P(GpuSearchTest, WarpsThatKeepTheirSeatsChangeNoResult) {
  GPUALIGN_NEED_GPU();
  EXPECT_EQ(compare({.seats_per_warp = 1}, kUnhurried)->reads_left_to_cpu(), 0U);
  compare({.seats_per_warp = 1}, 0.05);
}

TEST_P(GpuSearchTest, SmallPoolOfResultsChangesNoResult) {
  GPUALIGN_NEED_GPU();
  // Such a job has only the least pool, of 32 words for each read, which -k and -a overflow.
  std::size_t words = 0;
  for (const std::vector<u32>& result : expected_) words += result.size();
  ASSERT_TRUE(options_.settings.printed == 1 || words > std::size_t{32} * kReads);
  EXPECT_EQ(compare({.job_bytes = 4096}, kUnhurried)->reads_left_to_cpu(), 0U);
}

TEST_P(GpuSearchTest, CardThatFillsUpAfterTheStartChangesNoResult) {
  GPUALIGN_NEED_GPU();
  DeviceOptions device;
  device.kernel_ms = kUnhurried;
  device.memory_cap_bytes = u64{3} << 30;
  const Cards cards = open_cards(device, select_gpus(device));
  const auto backend = make_gpu_backend(setup_, cards);
  const cuda::DeviceArray<char> rest(*cards[0], cards[0]->available_bytes(), "another program");
  // So short a run starts with one job's buffer.
  const std::array jobs = {backend->submit(reads_), backend->submit(reads_)};
  for (const auto& job : jobs) {
    for (unsigned i = 0; i < kReads; ++i)
      EXPECT_EQ(words_of(job->next_result()), expected_[i]) << i;
  }
  EXPECT_EQ(backend->reads_left_to_cpu(), kReads);
}

INSTANTIATE_TEST_SUITE_P(Options, GpuSearchTest, kOptionSets);

}  // namespace
}  // namespace gpualign::bowtie2
