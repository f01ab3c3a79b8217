// The choice of a card, and between it and the CPU, on machines that are made up.
#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <set>
#include <thread>

#include "base/descriptor.hpp"
#include "base/standard_streams.hpp"
#include "base/system.hpp"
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

class Bowtie2Run : public CpuOrGpu {
 protected:
  static constexpr std::size_t kThousandReads = 350'000;  // of 150 bases

  // Written to by a thread, as another program would.
  class Pipe {
   public:
    explicit Pipe(std::size_t bytes) {
      std::array<int, 2> ends{};
      EXPECT_EQ(pipe(ends.data()), 0);
      out_ = Descriptor(ends[0]);
      writer_ = std::jthread([in = Descriptor(ends[1]), bytes] {
        EXPECT_TRUE(write_whole(in.number(), std::string(bytes, 'A')));
      });
    }

    [[nodiscard]] std::string path() const { return "/dev/fd/" + std::to_string(out_.number()); }

    [[nodiscard]] std::size_t drain() const {
      std::array<char, 4096> piece{};
      std::size_t total = 0;
      for (ssize_t count = 0; (count = read(out_.number(), piece.data(), piece.size())) > 0;)
        total += count;
      return total;
    }

   private:
    Descriptor out_;
    std::jthread writer_;
  };

  void SetUp() override {
    options_.quiet = true;
    options_.input.bowtie2.emplace();
  }

  std::string file(const std::string& name, std::size_t bytes) {
    return folder_.write(name, std::string(bytes, 'A'));
  }

  bool takes_card(const std::vector<std::string>& reads, std::uint64_t index_bytes = 0,
                  std::uint64_t effort = 2) {
    options_.input.reads = reads;
    bool taken = false;
    DeviceChoice(options_, {}, index_bytes, effort).start([&](const Cards& cards) {
      taken = !cards.empty();
    });
    return taken;
  }

  RunOptions options_;
};

TEST_F(Bowtie2Run, OfAThousandPairsStaysOnTheCpuWhileTheIndexFits) {
  const std::string reads = file("r.fq", kThousandReads);
  EXPECT_FALSE(takes_card({reads, reads}, usable_memory_bytes() / 2, 20));
  EXPECT_TRUE(takes_card({reads, reads}, usable_memory_bytes()));
  options_.device.kind = Kind::kGpu;
  EXPECT_TRUE(takes_card({reads}));
}

TEST_F(Bowtie2Run, IsSizedByItsTextAndByUpto) {
  EXPECT_FALSE(takes_card({file("r.fq", 2 * kThousandReads)}));
  EXPECT_TRUE(takes_card({file("r.fq.gz", 2 * kThousandReads)}));
  const std::string many = file("many.fq", 10 * kThousandReads);
  EXPECT_TRUE(takes_card({many}));
  options_.input.up_to = 1000;
  EXPECT_FALSE(takes_card({many}));
}

TEST_F(Bowtie2Run, SeesTheEndOfShortPipesAndTakesNothingFromThem) {
  const Pipe first(kThousandReads);
  const Pipe second(kThousandReads);
  EXPECT_FALSE(takes_card({first.path(), second.path()}));
  EXPECT_EQ(first.drain() + second.drain(), 2 * kThousandReads);
}

TEST_F(Bowtie2Run, TakesAFullOrSilentPipeForLong) {
  const Pipe full(10 * kThousandReads);
  EXPECT_TRUE(takes_card({full.path()}));
  EXPECT_EQ(full.drain(), 10 * kThousandReads);

  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Descriptor out(ends[0]);
  const Descriptor in(ends[1]);
  EXPECT_TRUE(takes_card({"/dev/fd/" + std::to_string(out.number())}));
}

TEST_F(Bowtie2Run, RulesDoNotApplyToBowtie1) {
  options_.input.bowtie2.reset();
  const Pipe few(100);
  EXPECT_TRUE(takes_card({few.path()}));
  EXPECT_EQ(few.drain(), 100);
  EXPECT_TRUE(takes_card({file("r.fq", 2 * kThousandReads)}));
  EXPECT_TRUE(takes_card({file("few.fq", 100)}, 1 << 30));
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
