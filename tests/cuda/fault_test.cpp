// A GPU that fails gives an error or the right output, never a wrong one.
#include "cuda/both_back_ends.hpp"
#include "cuda/traps.hpp"

namespace gpualign::testing {
namespace {

using ::testing::HasSubstr;

class GpuFault : public BothBackEnds {
 protected:
  // Springs the trap at each call in turn, until a run ends before it. Gives the errors' messages.
  template <typename Expected>
  std::vector<std::string> each_failure(Trap& trap) {
    use_genome_with_a_deferred_range();
    const AlignOptions options = options_for("-v 1 -a", 40);
    const std::string expected = on_cpu(options);
    const GpuTuning tuning{.arena_bytes = 64, .longest_kmer = 2, .dense_samples = true};
    std::vector<std::string> messages;
    unsigned call = 0;
    do {
      trap.set(++call);
      try {
        EXPECT_TRUE(output_of(on_gpu(options, tuning), options) == expected) << "call " << call;
        std::filesystem::remove(options.output.path);
      } catch (const Expected& error) {
        messages.emplace_back(error.what());
        EXPECT_FALSE(std::filesystem::exists(options.output.path)) << "call " << call;
      }
    } while (trap.calls >= call);
    trap.set(0);
    return messages;
  }
};

TEST_F(GpuFault, EveryFailedAllocationGivesAnErrorOrTheRightOutput) {
  allocations.stays_sprung = true;
  const std::vector<std::string> messages = each_failure<MemoryError>(allocations);
  allocations.stays_sprung = false;
  EXPECT_THAT(messages, ::testing::Each(HasSubstr("too little GPU memory")));
  for (const char* purpose : {"the index", "parked threads", "rows to locate"}) {
    EXPECT_THAT(messages, ::testing::Contains(HasSubstr(purpose)));
  }
}

TEST_F(GpuFault, OneFailedAllocationForTheIndexOrTheSearchIsTriedAgainWithLess) {
  EXPECT_THAT(each_failure<MemoryError>(allocations),
              ::testing::Each(::testing::AnyOf(HasSubstr("rows to locate"), HasSubstr("parked"))));
}

TEST_F(GpuFault, EveryKernelThatTimesOutIsNamed) {
  const std::vector<std::string> messages = each_failure<GpuError>(launches);
  EXPECT_THAT(messages, ::testing::Each(::testing::ContainsRegex("kernel .* timed out")));
  for (const char* kernel :
       {"extend_kmers", "walk_between_samples", "depth_first_search", "locate_rows"}) {
    EXPECT_THAT(messages, ::testing::Contains(HasSubstr(kernel)));
  }
}

TEST_F(GpuFault, AWalkThatProvesTheIndexDamagedEndsTheRun) {
  for (const std::string name : {"x.2.ebwt", "x.rev.2.ebwt"}) {
    use_index({.offset_rate = 5});
    // Done after opening, so that the probes made then cannot find it first.
    std::string samples = folder_.read(name);
    samples[IndexHalf::kSampleOffset + 8] ^= 1;
    folder_.write(name, samples);
    EXPECT_THAT([&] { static_cast<void>(on_gpu(options_for("-v 1"), {.dense_samples = true})); },
                ::testing::ThrowsMessage<InputError>(HasSubstr(name + " does not fit")));
  }
}

TEST_F(GpuFault, WorksWhereMemoryCannotBePinned) {
  const AlignOptions options = options_for("-a");
  const std::string expected = on_cpu(options);
  pinning_fails = true;
  EXPECT_TRUE(output_of(on_gpu(options), options) == expected);
  pinning_fails = false;
  EXPECT_GT(pinnings_refused, 0U);
}

}  // namespace
}  // namespace gpualign::testing
