// The search and the fill as a warp runs them, on a machine without one.
#include "aligners/bowtie2/fiber_team.hpp"
#include "aligners/bowtie2/fixture.hpp"
#include "gpualign/aligners/bowtie2/read_search.hpp"
#include "gpualign/aligners/bowtie2/team_fill.hpp"

namespace gpualign::bowtie2 {
namespace {

using TeamMatrix = StripMatrix<FiberTeam::kSize>;

// The memory starts as rubbish, like a warp's after its last fill.
void compute_as_team(const Context& context, Fill& fill, Arena& arena) {
  constexpr u32 kRubbish = 0x12341234;
  constexpr u32 kRoom = 4096;
  const Scoring& scoring = context.settings.scoring;
  const u32 rows = fill.read.length;
  const u32 lines = TeamMatrix::lines_for(rows, fill.columns);
  std::vector<Strip> strips(u64{lines} * FiberTeam::kSize,
                            {{kRubbish, kRubbish, kRubbish, kRubbish}});
  std::vector<u32> high_strips(lines, kRubbish);
  std::vector<u32> edges(TeamMatrix::pass_lines_for(rows), kRubbish);
  std::vector<Band> pass_rows(lines / edges.size());
  std::vector<u64> window(fill.window_words());
  std::vector<Edit> edits(rows + fill.columns);
  std::vector<u64> candidates(u64{kRoom} * FiberTeam::kSize);
  std::vector<CandidateGroup> groups(rows + FiberTeam::kSize);
  RowStage<FiberTeam::kSize> stage{};
  const TeamMatrix matrix{strips.data(),    high_strips.data(),
                          pass_rows.data(), TeamMatrix::pass_lines_for(rows),
                          fill.columns,     2 * fill.no_path(scoring)};
  const TraceMemory memory{window.data(), edits.data(), {candidates.data(), kRoom, groups.data()}};
  FiberTeam::run([&](FiberTeam team) {
    read_window(context, fill, team, window.data());
    const i32 highest =
        TeamFill(scoring, fill, team, matrix, edges.data(), stage).compute(window.data());
    Backtrace backtrace(scoring, fill, team, matrix, memory, highest);
    EXPECT_TRUE(backtrace.list_attempts(arena, [] { return false; }));
  });
}

class TeamTest : public SearchFixture {};

TEST_P(TeamTest, GivesTheResultsOfOneThread) {
  using Status = ReadSearch::Status;
  const Context& context = context_.get();
  // Coroutines are slow, so they take only a share of the fills.
  const u32 share = context.settings.scoring.local ? 48 : 12;
  std::vector<u64> arena(1 << 20);
  CpuFiller filler;
  u32 fills = 0;
  for (unsigned i = 0; i < kReads; ++i) {
    const ReadSearch fresh(
        context.settings, reads_[i],
        Arena(reinterpret_cast<char*>(arena.data()), arena.size() * sizeof(u64)));
    auto search = std::make_unique<ReadSearch>(fresh);
    for (Status status = Status::kRunning; status != Status::kDone;) {
      // A GPU moves a search between steps, and uses its old place for another.
      *std::exchange(search, std::make_unique<ReadSearch>(*search)) = fresh;
      FiberTeam::run([&](FiberTeam team) {
        Status own = Status::kRunning;
        while (own == Status::kRunning) {
          own = search->step(context, team, team.from(0, search->phase()));
        }
        status = own;
      });
      ASSERT_FALSE(HasFailure()) << i;
      ASSERT_NE(status, Status::kOverflowed) << i;
      if (status != Status::kNeedsFill) continue;
      if (++fills % share == 0) {
        compute_as_team(context, search->pending_fill(), search->arena());
      } else {
        filler.compute(context, search->pending_fill(), search->arena());
      }
    }
    std::vector<u32> words(search->result_words());
    search->write_result(words.data());
    ASSERT_EQ(words, expected_[i]) << i;
  }
  EXPECT_GT(fills / share, 30U);
}

INSTANTIATE_TEST_SUITE_P(Options, TeamTest, kOptionSets);

}  // namespace
}  // namespace gpualign::bowtie2
