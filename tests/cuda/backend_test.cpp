// However the GPU back end schedules the search, its output is the CPU back end's.
#include <future>

#include "cuda/both_back_ends.hpp"

namespace gpualign::testing {
namespace {

constexpr std::array kModes = {"-v 2 -k 3",         "-l 14 -a",        "-v 3 -a -m 40",
                               "--best -l 14 -k 5", "-X 200 -l 14 -a", "-X 200 --best -v 1 -k 2"};

DeviceStats stats_of(const SharedBackend& backend, std::size_t card = 0) {
  return backend->stats().at(card);
}

class GpuBackend : public BothBackEnds {
 protected:
  // Gives each mode's figures.
  std::vector<DeviceStats> expect_as_on_cpu(const GpuTuning& tuning) {
    std::vector<DeviceStats> all;
    for (const char* mode : kModes) {
      const AlignOptions options = options_for(mode);
      const std::string expected = on_cpu(options);
      const SharedBackend backend = on_gpu(options, tuning);
      EXPECT_TRUE(output_of(backend, options) == expected) << mode;
      all.push_back(stats_of(backend));
    }
    return all;
  }
};

TEST_F(GpuBackend, JobsOfOneEngineKeepTheirOwnPlans) {
  const AlignOptions first = options_for("-v 2 -k 3");
  const AlignOptions second = options_for("-v 0 -m 1");
  const std::string first_expected = on_cpu(first);
  const std::string second_expected = on_cpu(second);
  // Nothing is launched until both have jobs waiting.
  const SharedBackend backend = on_gpu(first, {.hold_until_reads = 301});
  auto other = std::async(std::launch::async, [&] { return output_of(backend, second); });
  EXPECT_TRUE(output_of(backend, first) == first_expected);
  EXPECT_TRUE(other.get() == second_expected);
}

// Light enough for compute-sanitizer.
TEST_F(GpuBackend, RunsEveryKernel) {
  for (const bool large : {false, true}) {
    use_genome_with_a_deferred_range({.large = large, .offset_rate = 3});
    for (const char* mode :
         {"-n 1 -l 14 -a", "--best -l 14 --maxbts 8", "-X 200 --pairtries 2 --maxbts 8"}) {
      const AlignOptions options = options_for(mode, 24);
      const std::string expected = on_cpu(options);
      const SharedBackend backend =
          on_gpu(options, {.arena_bytes = 128, .longest_kmer = 3, .dense_samples = true});
      EXPECT_TRUE(output_of(backend, options) == expected) << mode;
      EXPECT_GT(stats_of(backend).reads_rerun, 0U) << mode;
    }
  }
}

TEST_F(GpuBackend, ParksInTheMiddleOfReads) {
  for (const DeviceStats& stats : expect_as_on_cpu({.slice_microseconds = 1})) {
    EXPECT_GT(stats.launches.launches, 25U);
  }
}

TEST_F(GpuBackend, DerivesSamplesAndLocatesRowsOverManyLaunches) {
  use_genome_with_a_deferred_range();
  device_.kernel_ms = 0.002;
  const AlignOptions options = options_for("-v 1 -a");
  const std::string expected = on_cpu(options);
  const SharedBackend sparse = on_gpu(options, {.longest_kmer = 0, .dense_samples = false});
  const SharedBackend dense = on_gpu(options, {.longest_kmer = 0, .dense_samples = true});
  EXPECT_GT(stats_of(dense).launches.launches, 4U);
  EXPECT_TRUE(output_of(sparse, options) == expected);
  EXPECT_TRUE(output_of(dense, options) == expected);
  EXPECT_LT(stats_of(dense).search_steps, stats_of(sparse).search_steps);
}

TEST_F(GpuBackend, RerunsReadsInLargerArenas) {
  for (const DeviceStats& stats :
       expect_as_on_cpu({.slice_microseconds = 200, .arena_bytes = 32})) {
    EXPECT_GT(stats.reads_rerun, 20U);
  }
}

// From the least arena, the largest that is lent has 512 KiB: too little for 70,000 places.
TEST_F(GpuBackend, LeavesGiantsToTheCpu) {
  AlignOptions options = options_for("-v 0 -k 99999", 20);
  genome_.push_back(repeated("A", 70'000));
  use_index({.offset_rate = 0});
  options.input.reads.at(10) = repeated("A", 30);
  const std::string expected = on_cpu(options);
  EXPECT_EQ(align(on_gpu(options, {.arena_bytes = 16}), options).reads_finished_on_cpu, 1U);
  EXPECT_TRUE(folder_.read("hits0") == expected);
}

TEST_F(GpuBackend, DerivedTablesOnlySaveSteps) {
  for (const bool large : {false, true}) {
    use_index({.large = large, .offset_rate = 5});
    const auto bare = expect_as_on_cpu({.longest_kmer = 0, .dense_samples = false});
    const auto dense = expect_as_on_cpu({.longest_kmer = 0, .dense_samples = true});
    const auto both = expect_as_on_cpu({.dense_samples = true});
    for (std::size_t mode = 0; mode < kModes.size(); ++mode) {
      EXPECT_LT(dense[mode].search_steps, bare[mode].search_steps) << kModes.at(mode);
      EXPECT_LT(both[mode].search_steps, dense[mode].search_steps) << kModes.at(mode);
    }
  }
}

TEST_F(GpuBackend, ServesSingleAndPairedSamplesAtOnce) {
  const AlignOptions single = options_for("-k 2", 1000);
  const AlignOptions paired = options_for("-k 2 -X 250", 1000);
  const std::string expected_single = on_cpu(single);
  const std::string expected_paired = on_cpu(paired);
  const SharedBackend backend = on_gpu(single);
  auto pairs = std::async(std::launch::async, [&] { return output_of(backend, paired); });
  EXPECT_TRUE(output_of(backend, single) == expected_single);
  EXPECT_TRUE(pairs.get() == expected_paired);
}

TEST_F(GpuBackend, SharesJobsAmongCards) {
  const AlignOptions options = options_for("-a", 1000);
  const std::string expected = on_cpu(options);
  const SharedBackend backend = on_gpu(options, {}, 2);
  EXPECT_TRUE(output_of(backend, options) == expected);
  EXPECT_GT(stats_of(backend, 0).search_steps, 0U);
  EXPECT_GT(stats_of(backend, 1).search_steps, 0U);
}

TEST_F(GpuBackend, GoesOnAfterJobsWereDropped) {
  const AlignOptions options = options_for("-v 3 -a");
  const std::string expected = on_cpu(options);
  const SharedBackend backend = on_gpu(options, {.slice_microseconds = 100});
  const PackedJob job(options.search, options.input);
  for (int i = 0; i < 4; ++i) {
    static_cast<void>(backend->submit(job.plan, {&job.batch, 0, job.batch.size()}, 0));
  }
  EXPECT_TRUE(output_of(backend, options) == expected);
}

TEST_F(GpuBackend, SaysHowMuchMemoryItNeeds) {
  device_.memory_cap_bytes = std::uint64_t{200} << 20;
  EXPECT_THAT([&] { static_cast<void>(on_gpu(options_for(""))); },
              ::testing::ThrowsMessage<MemoryError>(::testing::HasSubstr("this run needs 528")));
}

}  // namespace
}  // namespace gpualign::testing
