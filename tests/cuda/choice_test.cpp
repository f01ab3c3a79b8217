// The choice of a card, and between it and the CPU, on machines that are made up.
#include <gmock/gmock.h>

#include <set>

#include "cuda/runtime/card_choice.hpp"
#include "pipeline/device_choice.hpp"
#include "support/scratch_folder.hpp"

namespace gpualign {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using Kind = DeviceOptions::Kind;

struct MadeUpCard {
  std::uint64_t free_gib = 80;
  std::uint64_t total_gib = 80;
  int capability = 90;
  bool held = false;  // by another process, in exclusive mode
};

class CardChoice : public ::testing::Test {
 protected:
  std::vector<int> choose(const std::vector<MadeUpCard>& cards) {
    opened_.clear();
    contexts_.clear();
    std::vector<GpuInfo> gpus;
    gpus.reserve(cards.size());
    for (const MadeUpCard& card : cards) {
      gpus.push_back({static_cast<int>(gpus.size()), "card", 0, card.total_gib << 30, false,
                      cuda::capability_obstacle(card.capability, 75)});
    }
    const auto peek = [&](int i) {
      return has_nvml_ ? std::optional(cards[i].free_gib << 30) : std::nullopt;
    };
    const auto open = [&](int i) {
      opened_.push_back(i);
      if (cards[i].held) throw NoGpuError("held");
      if (cards[i].free_gib == 0) throw MemoryError("full");
      contexts_.insert(i);
      return (cards[i].free_gib << 30) - (500 << 20);
    };
    return cuda::choose_cards(gpus, options_, {peek, open, [&](int i) { contexts_.erase(i); }});
  }

  DeviceOptions options_;
  bool has_nvml_ = true;
  std::vector<int> opened_;
  std::set<int> contexts_;
};

TEST_F(CardChoice, MakesAContextOnlyOnTheEmptiestCard) {
  EXPECT_THAT(choose({{10}, {30}, {50}, {50}}), ElementsAre(2));
  EXPECT_THAT(opened_, ElementsAre(2));
}

TEST_F(CardChoice, WithoutNvmlStopsAtAnIdleCardAndLeavesTheBusyOnes) {
  has_nvml_ = false;
  EXPECT_THAT(choose({{4, 4}, {10}, {0}, {5}, {80}, {80}}), ElementsAre(4));
  EXPECT_THAT(opened_, ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(contexts_, ElementsAre(4));
}

TEST_F(CardChoice, PassesOverCardsHeldInExclusiveMode) {
  EXPECT_THAT(choose({{.held = true}, {20}}), ElementsAre(1));
  EXPECT_THROW(choose({{.held = true}, {.held = true}}), NoGpuError);
  EXPECT_THROW(choose({{0}, {0}}), MemoryError);
}

TEST_F(CardChoice, NeverTakesACardThatIsTooOld) {
  const MadeUpCard old{.capability = 70};
  const auto refusal = ThrowsMessage<NoGpuError>(HasSubstr("7.0, and this build needs 7.5"));
  EXPECT_THAT([&] { choose({old}); }, refusal);
  EXPECT_THAT(choose({old, {.free_gib = 1, .capability = 75}}), ElementsAre(1));
  options_.kind = Kind::kAllGpus;
  EXPECT_THAT(choose({{}, old, {}}), ElementsAre(0, 2));
  options_.ordinals = {1};
  EXPECT_THAT(([&] { choose({{}, old}); }), refusal);
  EXPECT_THROW(choose({{}}), InputError);
}

std::exception_ptr selecting_throws;
std::exception_ptr loading_throws;

class CpuOrGpu : public ::testing::Test {
 protected:
  // Gives what was printed.
  std::string start(Kind kind, const std::string& reads = "a pipe") {
    RunOptions options;
    options.device.kind = kind;
    options.input.reads = {reads};
    ::testing::internal::CaptureStderr();
    std::string failure;
    try {
      DeviceChoice(options, {}, 0, 1).start([](const Cards& cards) {
        if (!cards.empty()) std::rethrow_exception(loading_throws);
      });
    } catch (const Error& error) {
      failure = "status " + std::to_string(static_cast<int>(error.status()));
    }
    return ::testing::internal::GetCapturedStderr() + failure;
  }

  void TearDown() override { selecting_throws = loading_throws = nullptr; }

  testing::ScratchFolder folder_;
};

TEST_F(CpuOrGpu, OnlyAnUnusableOrFullCardGivesWayToTheCpu) {
  for (std::exception_ptr* thrown : {&loading_throws, &selecting_throws}) {
    *thrown = std::make_exception_ptr(NoGpuError("old"));
    EXPECT_EQ(start(Kind::kAuto), "# using the CPU: old\n");
    EXPECT_EQ(start(Kind::kGpu), "status 5");
    *thrown = std::make_exception_ptr(MemoryError("full"));
    EXPECT_EQ(start(Kind::kAuto), "# using the CPU: full\n");
    EXPECT_EQ(start(Kind::kGpu), "status 4");
    *thrown = std::make_exception_ptr(GpuError("fault"));
    EXPECT_EQ(start(Kind::kAuto), "status 5");
    *thrown = std::make_exception_ptr(InputError("damaged"));
    EXPECT_EQ(start(Kind::kAuto), "status 1");
  }
}

TEST_F(CpuOrGpu, ASmallJobSaysNothingOfWhetherThereIsAGpu) {
  selecting_throws = std::make_exception_ptr(GpuError("looked"));
  EXPECT_THAT(start(Kind::kAuto, folder_.write("r.fq", "")), HasSubstr("no GPU was looked for"));
}

}  // namespace

// These are linked in place of the real ones.
std::vector<int> select_gpus(const DeviceOptions& /*options*/) {
  if (selecting_throws) std::rethrow_exception(selecting_throws);
  return {0};
}

Cards open_cards(const DeviceOptions& /*options*/, const std::vector<int>& ordinals) {
  return Cards(ordinals.size());
}

}  // namespace gpualign
