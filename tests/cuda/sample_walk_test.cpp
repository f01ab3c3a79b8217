// The walk that the GPU makes for denser samples, run on the host.
#include "gpualign/index/sample_walk.hpp"

#include <gtest/gtest.h>

#include "support/host_search.hpp"
#include "support/scratch_folder.hpp"
#include "support/small_index.hpp"

namespace gpualign::testing {
namespace {

using Walk = SampleWalk<std::uint32_t>;

struct Derived {
  std::vector<std::uint32_t> samples;
  std::uint64_t steps = 0;
  unsigned disagreements = 0;
};

Derived derive(const BwtView& bwt, std::uint64_t text_length, unsigned shift) {
  Derived derived;
  derived.samples.assign((text_length >> shift) + 1, kUnlimited);
  const Walk::Task task{bwt, text_length, derived.samples.data(), shift};
  for (std::uint64_t number = 0; number < Walk::start_count(bwt, text_length); ++number) {
    Walk walk;
    for (walk.start(task, number); walk.moving(); ++derived.steps) walk.step(task);
    derived.disagreements += walk.agrees(task) ? 0 : 1;
  }
  return derived;
}

// The lengths put the last row and the `$` row on and off both kinds of sample.
TEST(SampleWalk, GivesTheOffsetsThatLocatingDoes) {
  for (unsigned length = 1; length <= 70; ++length) {
    const ScratchFolder folder;
    const LoadedIndex index(
        build_small_index(folder.path("x"), {random_bases(length, length)}, {.offset_rate = 3}));
    const unsigned shift = length % 3;
    for (const bool mirror : {false, true}) {
      const Derived derived = derive(index.host.view().halves[mirror ? 1 : 0], length, shift);
      EXPECT_EQ(derived.steps, length);
      EXPECT_EQ(derived.disagreements, 0U);
      for (std::size_t i = 0; i < derived.samples.size(); ++i) {
        EXPECT_EQ(derived.samples[i], locate_row(index.host.view(), i << shift, mirror));
      }
    }
  }
}

TEST(SampleWalk, NoticesAnyWrongSample) {
  constexpr unsigned kLength = 200;
  const ScratchFolder folder;
  const LoadedIndex index(
      build_small_index(folder.path("x"), {random_bases(kLength, 1)}, {.offset_rate = 3}));
  BwtView bwt = index.host.view().halves[0];
  const auto* first = static_cast<const std::uint32_t*>(bwt.samples);
  std::vector<std::uint32_t> samples(first, first + kLength / 8 + 1);
  bwt.samples = samples.data();
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (i * 8 == bwt.dollar_row) continue;  // never read
    ++samples[i];
    EXPECT_GT(derive(bwt, kLength, 1).disagreements, 0U) << i;
    --samples[i];
  }
}

}  // namespace
}  // namespace gpualign::testing
