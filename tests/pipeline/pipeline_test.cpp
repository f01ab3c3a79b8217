// The pipeline over a back end that is as short of room, and as fallible, as a GPU can be.
#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <map>

#include "base/error.hpp"
#include "support/scratch_folder.hpp"
#include "support/small_index.hpp"
#include "support/whole_run.hpp"

namespace gpualign::testing {
namespace {

using namespace bowtie1;

struct Script {
  BackendLimits limits{.jobs = 3, .result_words = std::size_t{1} << 24};
  unsigned failing_job = kUnlimited;
  bool loses_rows = false;
  unsigned most_hits = kUnlimited;  // a read with more finds no arena
};

struct Tally {
  std::atomic<unsigned> jobs = 0;
  std::atomic<unsigned> live_jobs = 0;
  std::atomic<unsigned> reads_without_room = 0;
  std::atomic<std::uint64_t> rows_located = 0;
};

class StrictJob final : public SearchJob {
 public:
  StrictJob(SearchResults found, std::size_t room, unsigned most_hits, bool fails, Tally& tally)
      : found_(std::move(found)),
        room_(room),
        most_hits_(most_hits),
        fails_(fails),
        tally_(tally) {}
  ~StrictJob() override { --tally_.live_jobs; }

  void wait() override {
    if (fails_) throw GpuError("planted");
  }

  // Reads finish in any order on a GPU. Here the even ones get their room first.
  void collect(SearchResults& results) override {
    const std::size_t count = found_.reads().size();
    auto* reads = reinterpret_cast<ReadResult*>(results.prepare(count, room_));
    std::uint32_t used = 0;
    for (const std::size_t first : {0, 1}) {
      for (std::size_t i = first; i < count; i += 2) {
        reads[i] = found_.reads()[i];
        if (reads[i].hits > most_hits_) reads[i] = {0, 0, 0, ReadResult::kNoArena};
        const auto words = found_.words_of(reads[i]);
        reads[i].first_word = used;
        if (used + words.size() > room_) reads[i].flags |= ReadResult::kNoRoom;
        if ((reads[i].flags & ReadResult::kNoRoom) != 0) {
          ++tally_.reads_without_room;
        } else {
          std::ranges::copy(words, reinterpret_cast<std::uint32_t*>(reads + count) + used);
          used += words.size();
        }
      }
    }
  }

 private:
  SearchResults found_;
  std::size_t room_;
  unsigned most_hits_;
  bool fails_;
  Tally& tally_;
};

// Holds the pipeline to its limits, and gives little more room than it is asked for.
class StrictBackend final : public Backend {
 public:
  StrictBackend(const BackendSetup& setup, Script script, Tally& tally)
      : cpu_(make_cpu_backend(setup)),
        text_length_(setup.index.files().text_length()),
        script_(script),
        tally_(tally) {}

  [[nodiscard]] BackendLimits limits() const override { return script_.limits; }

  std::unique_ptr<SearchJob> submit(const bowtie1::SearchPlan& plan, ReadSpan reads,
                                    std::size_t result_words) override {
    EXPECT_LE(++tally_.live_jobs, script_.limits.jobs);
    EXPECT_TRUE(result_words <= script_.limits.result_words || reads.count == 1);
    const std::unique_ptr<SearchJob> job = cpu_->submit(plan, reads, result_words);
    job->wait();
    SearchResults found;
    job->collect(found);
    return std::make_unique<StrictJob>(
        std::move(found),
        std::max(result_words, std::min<std::size_t>(script_.limits.result_words, 1 << 14)),
        script_.most_hits, tally_.jobs++ == script_.failing_job, tally_);
  }

  void locate(std::span<bowtie1::RowQuery> rows) override {
    tally_.rows_located += rows.size();
    cpu_->locate(rows);
    if (script_.loses_rows) rows.back().row = text_length_;
  }

  [[nodiscard]] std::vector<DeviceStats> stats() const override { return {}; }

 private:
  std::unique_ptr<Backend> cpu_;
  std::uint64_t text_length_;
  Script script_;
  Tally& tally_;
};

class Pipeline : public ::testing::Test {
 protected:
  Pipeline() {
    options_.output.path = folder_.path("out/hits");
    options_.output.format = OutputFormat::kSam;
    options_.input.format = ReadFormat::kCommandLine;
    options_.threads = 3;
    std::filesystem::create_directory(folder_.path("out"));
  }

  void use_genome(const std::vector<std::string>& sequences) {
    location_ = build_small_index(folder_.path("x"), sequences, {.offset_rate = 0});
  }

  // Gives the output.
  std::string run(const Script& script = {}) {
    const IndexFiles files = open_index(location_, {.mirror = true, .text = true});
    const IndexImage image(files);
    tally_.emplace();
    const RunStats stats = align_with(
        options_, image,
        std::make_shared<StrictBackend>(BackendSetup{image, 1, 0}, script, *tally_), 16, 8);
    std::map<std::string, std::uint64_t> counts(stats.counts.begin(), stats.counts.end());
    EXPECT_EQ(counts.at("reads"), options_.input.reads.size());
    finished_on_cpu_ = stats.reads_finished_on_cpu;
    alignments_ = counts.at("single_alignments") + counts.at("paired_alignments");
    return folder_.read("out/hits");
  }

  // With a limit, however high, the search locates every row itself.
  void expect_deferring_changes_nothing() {
    options_.search.report_limit = kUnlimited - 1;
    const std::string expected = run();
    EXPECT_EQ(tally_->rows_located, 0U);
    options_.search.report_limit = kUnlimited;
    EXPECT_TRUE(run() == expected);
  }

  void allow_mismatches(std::uint32_t count) {
    options_.search.seeded = false;
    options_.search.mismatches = count;
  }

  ScratchFolder folder_;
  IndexLocation location_;
  AlignOptions options_;
  std::optional<Tally> tally_;
  std::uint64_t alignments_ = 0;
  std::uint64_t finished_on_cpu_ = 0;
};

TEST_F(Pipeline, SearchesAgainForResultsThatFoundNoRoom) {
  use_genome(repetitive_genome());
  options_.search.report_limit = kUnlimited;
  for (const bool paired : {false, true}) {
    options_.input = reads_from(repetitive_genome(), 100, paired);
    const std::string expected = run();
    EXPECT_EQ(tally_->reads_without_room, 0U);
    EXPECT_GT(alignments_, 100U);
    for (const std::size_t words : {1, 40, 200}) {
      EXPECT_TRUE(run({.limits = {.jobs = 2, .result_words = words}}) == expected) << words;
      EXPECT_GT(tally_->reads_without_room, 0U);
    }
  }
}

TEST_F(Pipeline, LeavesToTheCpuOnlyTheReadsThatFoundNoArena) {
  use_genome(repetitive_genome());
  options_.search.report_limit = 50;
  for (const bool paired : {false, true}) {
    options_.input = reads_from(repetitive_genome(), 100, paired);
    const std::string expected = run();
    EXPECT_EQ(finished_on_cpu_, 0U);
    for (const std::size_t words : {40, 10'000}) {
      EXPECT_TRUE(run({.limits = {.jobs = 2, .result_words = words}, .most_hits = 2}) == expected);
      EXPECT_GT(finished_on_cpu_, 5U);
      EXPECT_LT(finished_on_cpu_, 80U);
    }
  }
}

TEST_F(Pipeline, AFaultIsReportedWhileTheInputPipeIsSilent) {
  use_genome(repetitive_genome());
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const std::string reads = repeated("@r\nACGTACGT\n+\nIIIIIIII\n", 23 * 800);
  ASSERT_EQ(write(ends[1], reads.data(), reads.size()), reads.size());
  options_.input = {};
  options_.input.reads = {"/dev/fd/" + std::to_string(ends[0])};
  // The last batch before the silence: the reader is by then waiting for more.
  EXPECT_THROW(run({.failing_job = 16384 / 23 / 16 - 2}), GpuError);
  for (const int end : ends) close(end);
}

TEST_F(Pipeline, PrintsDeferredRowsAsTheSearchWould) {
  // Many rows straddle two fragments, and the mismatches bring in the mirror index.
  use_genome({repeated(repeated("AC", 50) + "N", 900), repeated("GT", 301), random_bases(200, 1)});
  options_.input.reads.assign(20, "ACACACACACAC");
  for (const char* read : {"GGGGGGGGGGGG", "TCACACACACAC", "ACACACACACAG", "GTGTGTGTGTGT"}) {
    options_.input.reads.insert(options_.input.reads.begin() + 10, read);
  }
  allow_mismatches(1);
  for (const bool best : {false, true}) {
    options_.search.best = options_.search.strata = best;
    expect_deferring_changes_nothing();
    EXPECT_GT(tally_->rows_located, alignments_);
    const std::string expected = run();
    EXPECT_TRUE(run({.limits = {.jobs = 2, .result_words = 30}}) == expected);
  }
}

TEST_F(Pipeline, LocatesTwiceTheRowsThatAreTooManyToRemember) {
  constexpr std::size_t kHits = 2'100'000;
  use_genome({std::string(kHits + 3, 'A')});
  options_.input.reads = {"AAAA"};
  options_.output.format = OutputFormat::kNative;
  options_.format.suppressed_columns = 0xf7;  // all but the position
  allow_mismatches(0);
  expect_deferring_changes_nothing();
  EXPECT_EQ(alignments_, kHits);
  EXPECT_EQ(tally_->rows_located, 2 * (kHits - 1));
}

TEST_F(Pipeline, ADeferredRowWithoutAPositionIsAnError) {
  use_genome({std::string(200, 'A')});
  options_.input.reads = {"AAAA"};
  options_.search.report_limit = kUnlimited;
  EXPECT_THAT([&] { run({.loses_rows = true}); },
              ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("x.2.ebwt")));
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path("out")));
}

TEST_F(Pipeline, AFaultInAnyJobEndsTheRunAndLeavesNoOutput) {
  use_genome(repetitive_genome());
  options_.input = reads_from(repetitive_genome(), 12 * 16, false);
  for (const std::size_t words : {10, 10'000}) {
    for (const unsigned job : {0, 1, 5, 11}) {
      EXPECT_THROW(run({.limits = {.jobs = 3, .result_words = words}, .failing_job = job}),
                   GpuError);
      EXPECT_EQ(tally_->live_jobs, 0U);
      EXPECT_TRUE(std::filesystem::is_empty(folder_.path("out")));
    }
  }
}

}  // namespace
}  // namespace gpualign::testing
