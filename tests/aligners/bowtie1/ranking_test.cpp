#include <gtest/gtest.h>

#include <random>
#include <utility>
#include <vector>

#include "gpualign/aligners/bowtie1/scheduler.hpp"

namespace gpualign::bowtie1 {
namespace {

// Bowtie's sort, with no short cut.
void rank_plainly(std::vector<Slot>& slots, Random& random) {
  std::erase_if(slots, [](Slot slot) { return slot.key == Slot::kFinished; });
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    std::size_t winner = slot;
    for (std::size_t rival = slot + 1; rival < slots.size(); ++rival) {
      const u32 key = slots[rival].key;
      if (key < slots[winner].key || (key == slots[winner].key && random.toss())) winner = rival;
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
  for (u32 lane = 1; lane < 1500; ++lane) {
    const u32 key = chance() % (lane < 700 ? 6 : 90);
    const u32 action = plain.empty() ? 0 : chance() % 6;
    const bool appends = action < 2;
    if (appends) {
      scheduler_.append(arena_, plain.emplace_back(Slot{lane, key}));
    } else {
      scheduler_.slot(arena_, 0).key = plain.front().key = action == 2 ? Slot::kFinished : key;
    }
    rank_after_change(appends ? scheduler_.lane_count() - 1 : 0);
    rank_plainly(plain, plain_random);
    ASSERT_EQ(scheduler_.lane_count(), plain.size());
    for (u32 i = 0; i < plain.size(); ++i) {
      ASSERT_EQ(scheduler_.slot(arena_, i).lane, plain[i].lane) << "change " << lane;
    }
    ASSERT_EQ(scheduler_.random.draw(), plain_random.draw());
  }
  EXPECT_GT(plain.size(), 200U);
}

TEST_F(RankingTest, ALongListOfTiesIsNotQuadratic) {
  constexpr u32 kLanes = 10'000;
  for (u32 lane = 1; lane <= kLanes; ++lane) scheduler_.append(arena_, {lane, 7});
  ASSERT_FALSE(arena_.overflowed());
  EXPECT_LT(rank_after_change(0), kLanes);
}

}  // namespace
}  // namespace gpualign::bowtie1
