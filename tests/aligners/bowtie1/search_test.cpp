// What back ends rely on: a read's result depends neither on where its search is parked, nor on
// its arena, nor on the k-mer tables. tests/oracle checks the results themselves.
#include <gmock/gmock.h>

#include <algorithm>
#include <memory>

#include "support/host_search.hpp"
#include "support/scratch_folder.hpp"
#include "support/small_index.hpp"

namespace gpualign::testing {
namespace {

constexpr u32 kAmpleBytes = 1 << 18;
constexpr unsigned kReads = 24;

struct Mode {
  const char* name;
  bowtie1::Engine engine;
  SearchOptions options;
};

SearchOptions all_hits(bool seeded, u32 mismatches, bool best, std::optional<u32> backtracks = {}) {
  SearchOptions options;
  options.seeded = seeded;
  options.mismatches = mismatches;
  options.seed_length = 14;
  options.best = best;
  options.max_backtracks = backtracks;
  options.report_limit = kUnlimited;
  options.pair_tries = 10;
  return options;
}

std::vector<Mode> modes() {
  using enum bowtie1::Engine;
  return {{"DepthFirstV2", kDepthFirst, all_hits(false, 2, false)},
          {"DepthFirstN2CutShort", kDepthFirst, all_hits(true, 2, false, 6)},
          {"DepthFirstN3", kDepthFirst, all_hits(true, 3, false)},
          {"BestFirstV3", kBestFirst, all_hits(false, 3, false)},
          {"BestFirstN3", kBestFirst, all_hits(true, 3, true)},
          {"PairsV1", kPairs, all_hits(false, 1, false)},
          {"PairsN2", kPairs, all_hits(true, 2, false)},
          {"PairsBestN2", kPairs, all_hits(true, 2, true)}};
}

using Outcome = std::vector<u32>;  // a read's hits, flags and result words

std::vector<Outcome> outcomes_of(const bowtie1::JobOutput& output) {
  std::vector<Outcome> outcomes;
  for (const bowtie1::ReadResult& read : output.reads) {
    Outcome& outcome = outcomes.emplace_back(Outcome{read.hits, read.flags});
    std::copy_n(output.words.begin() + read.first_word, read.words, std::back_inserter(outcome));
  }
  return outcomes;
}

// Moves the engine to other memory, and spoils the old.
template <typename Engine>
void park(std::unique_ptr<Engine>& engine, std::unique_ptr<Engine>& spare) {
  static_assert(std::is_trivially_copyable_v<Engine>);
  std::memcpy(spare.get(), engine.get(), sizeof(Engine));
  std::memset(static_cast<void*>(engine.get()), 0xa5, sizeof(Engine));
  engine.swap(spare);
}

// One read alone, parked after every call, in an arena full of rubbish. Nothing on overflow.
std::optional<Outcome> search_parked(const bowtie1::Context& context, bowtie1::PackedRead read,
                                     u32 arena_bytes) {
  constexpr char kRubbish = 0x5b;
  const std::string guard(64, kRubbish);
  std::string memory(arena_bytes + guard.size(), kRubbish);
  return bowtie1::with_engine(context, [&]<typename Engine>(std::type_identity<Engine>) {
    auto engine = std::make_unique<Engine>();
    auto spare = std::make_unique<Engine>();
    engine->start(context, read, bowtie1::Arena(memory.data(), arena_bytes));
    for (; engine->work.walker.moving() || !engine->work.ended(); park(engine, spare)) {
      if (engine->work.walker.moving()) {
        engine->work.walker.step(context, engine->work.arena);
      } else {
        engine->decide(context);
      }
    }
    EXPECT_TRUE(memory.starts_with(guard.substr(0, bowtie1::Arena::kFirstOffset)) &&
                memory.ends_with(guard));
    std::optional<Outcome> outcome;
    if (engine->work.arena.overflowed()) return outcome;
    const bowtie1::ReadResult result = engine->work.result(context.plan);
    outcome = {result.hits, result.flags};
    for (u32 i = 0; i < result.words; ++i) outcome->push_back(engine->work.arena.result_word(i));
    return outcome;
  });
}

// Every test goes through all modes: a process for each would cost more than the searches.
class Search : public ::testing::TestWithParam<bool> {
 protected:
  template <typename Check>
  void for_each_mode(const Check& check) {
    for (const Mode& mode : modes()) {
      SCOPED_TRACE(mode.name);
      const PackedJob job(mode.options,
                          reads_from(genome_, kReads, mode.engine == bowtie1::Engine::kPairs));
      ASSERT_EQ(job.plan.engine, mode.engine);
      const bowtie1::JobOutput plain = run_job(without_tables_, job, kAmpleBytes);
      ASSERT_EQ(plain.reruns, 0U);
      ASSERT_GE(std::ranges::count_if(plain.reads, [](auto read) { return read.hits > 1; }), 3);
      check(job, outcomes_of(plain));
    }
  }

  ScratchFolder folder_;
  std::vector<std::string> genome_ = repetitive_genome();
  // Where --maxbts cuts depends on Bowtie's table length, which ours are to lie on both sides of.
  LoadedIndex index_{
      build_small_index(folder_.path("x"), genome_, {.large = GetParam(), .ftab_bases = 6})};
  IndexView without_tables_ = index_.host.view();
};

INSTANTIATE_TEST_SUITE_P(Rows, Search, ::testing::Bool(),
                         [](const auto& test) { return test.param ? "Large" : "Small"; });

TEST_P(Search, ResumesFromACopyMadeBetweenAnyTwoSteps) {
  index_.host.add_kmer_tables(4, 1);
  for_each_mode([&](const PackedJob& job, const std::vector<Outcome>& expected) {
    for (std::size_t i = 0; i < kReads; ++i) {
      EXPECT_EQ(search_parked({index_.host.view(), job.plan}, job.read(i), kAmpleBytes),
                expected[i]);
    }
  });
}

TEST_P(Search, OverflowsOrGivesTheWholeResultAtEveryArenaSize) {
  for_each_mode([&](const PackedJob& job, const std::vector<Outcome>& expected) {
    const std::size_t i =
        std::ranges::find_if(expected, [](const Outcome& outcome) { return outcome[0] > 1; }) -
        expected.begin();
    std::optional<Outcome> outcome;
    u32 bytes = bowtie1::Arena::kFirstOffset;
    for (; !outcome; bytes += bowtie1::Arena::kAlignment) {
      outcome = search_parked({without_tables_, job.plan}, job.read(i), bytes);
    }
    EXPECT_GT(bytes, 128U);
    EXPECT_EQ(outcome, expected[i]);
  });
}

TEST_P(Search, RerunsReadsThatOverflow) {
  for_each_mode([&](const PackedJob& job, const std::vector<Outcome>& expected) {
    for (const u32 bytes : {16, 48, 112}) {
      const bowtie1::JobOutput output = run_job(without_tables_, job, bytes);
      EXPECT_GE(output.reruns, 3U);
      EXPECT_EQ(outcomes_of(output), expected);
    }
  });
}

TEST_P(Search, GivesTheSameInFewerStepsWithKmerTablesOfAnyLength) {
  std::vector<IndexView> views;
  for (unsigned length = 1; length <= 9; ++length) {
    index_.host.add_kmer_tables(length, 2);
    views.push_back(index_.host.view());
  }
  for_each_mode([&](const PackedJob& job, const std::vector<Outcome>& expected) {
    std::vector<std::uint64_t> steps;
    for (const IndexView& view : views) {
      const bowtie1::JobOutput output = run_job(view, job, kAmpleBytes);
      EXPECT_EQ(outcomes_of(output), expected) << "length " << view.kmer_length;
      steps.push_back(output.steps);
    }
    EXPECT_LT(steps.back(), steps.front());
  });
}

}  // namespace
}  // namespace gpualign::testing
