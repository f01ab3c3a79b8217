#include <gtest/gtest.h>

#include <random>
#include <utility>
#include <vector>

#include "gpualign/aligners/bowtie1/scheduler.hpp"

namespace gpualign::bowtie1 {
namespace {

// Bowtie's sort, with no short cut.
void rank_plainly(std::vector<Slot>& slots, Random& random) {
  std::erase_if(slots, [](Slot slot) { return slot.cost == Slot::kFinished; });
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    std::size_t winner = slot;
    for (std::size_t rival = slot + 1; rival < slots.size(); ++rival) {
      const u32 cost = slots[rival].cost;
      if (cost < slots[winner].cost || (cost == slots[winner].cost && random.toss()))
        winner = rival;
    }
    std::swap(slots[slot], slots[winner]);
  }
}

class RankingTest : public ::testing::Test {
 protected:
  // Gives the number of instalments.
  u32 rank_after_change(u32 stray) {
    Ranking ranking;
    ranking.begin(scheduler_, stray);
    u32 instalments = 1;
    while (!ranking.advance(arena_, scheduler_)) ++instalments;
    return instalments;
  }

  std::vector<u64> memory_ = std::vector<u64>(1 << 15);
  Arena arena_{reinterpret_cast<char*>(memory_.data()), 8 << 15};
  Scheduler scheduler_;
};

TEST_F(RankingTest, KnowingTheStrayChangesNeitherOrderNorStream) {
  std::mt19937 chance(1);
  std::vector<Slot> plain;
  Random plain_random;
  for (u32 frontier = 1; frontier < 1500; ++frontier) {
    const u32 cost = chance() % (frontier < 700 ? 6 : 90);
    const u32 action = plain.empty() ? 0 : chance() % 6;
    const bool appends = action < 2;
    if (appends) {
      scheduler_.append(arena_, plain.emplace_back(Slot{frontier, cost}));
    } else {
      scheduler_.slot(arena_, 0).cost = plain.front().cost = action == 2 ? Slot::kFinished : cost;
    }
    rank_after_change(appends ? scheduler_.frontier_count() - 1 : 0);
    rank_plainly(plain, plain_random);
    ASSERT_EQ(scheduler_.frontier_count(), plain.size());
    for (u32 i = 0; i < plain.size(); ++i) {
      ASSERT_EQ(scheduler_.slot(arena_, i).frontier, plain[i].frontier) << "change " << frontier;
    }
    ASSERT_EQ(scheduler_.random.draw(), plain_random.draw());
  }
  EXPECT_GT(plain.size(), 200U);
}

TEST_F(RankingTest, ALongListOfTiesIsNotQuadratic) {
  constexpr u32 kFrontiers = 10'000;
  for (u32 frontier = 1; frontier <= kFrontiers; ++frontier)
    scheduler_.append(arena_, {frontier, 7});
  ASSERT_FALSE(arena_.overflowed());
  EXPECT_LT(rank_after_change(0), kFrontiers);
}

}  // namespace
}  // namespace gpualign::bowtie1
