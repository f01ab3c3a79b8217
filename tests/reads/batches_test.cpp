// How input is divided: batches, lists of files, mates, -s and -u.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <zlib.h>

#include <fstream>
#include <random>
#include <thread>

#include "reads/cutter.hpp"
#include "reads/drain.hpp"
#include "support/scratch_folder.hpp"

namespace gpualign::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Reads = std::vector<std::string>;
using Sizes = std::vector<std::size_t>;

std::string fastq(std::size_t count, std::size_t length = 1, const std::string& name = "") {
  const std::string record =
      "@" + name + "\n" + std::string(length, 'A') + "\n+\n" + std::string(length, 'I') + "\n";
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += record;
  return text;
}

// A file in a random mix of layouts, with the reads that it stands for.
class RandomFile {
 public:
  RandomFile(unsigned seed, ReadFormat format, std::size_t count, const std::string& suffix = "")
      : random_(seed), line_end_(std::array{"\n", "\n", "\r\n", "\r"}[seed % 4]) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::string name = "r" + pick("@+> x", below(30));
      const std::string bases = pick("ACGTN", below(10) == 0 ? below(3) : below(150));
      std::string qualities(bases.size(), 'I');
      if (below(8) == 0) text += line_end_;
      if (format == ReadFormat::kFasta) {
        text += ">" + name + line_end_ + wrapped(bases);
      } else {
        qualities = pick("@@++>I", bases.size());
        text += "@" + name + line_end_ + wrapped(bases) + "+" + line_end_ + wrapped(qualities);
      }
      reads.push_back(describe({name + suffix, bases, qualities, {}}));
    }
    if (below(2) == 0) text.resize(text.size() - line_end_.size());
  }

  std::string text;
  Reads reads;

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::string pick(std::string_view letters, std::size_t count) {
    std::string picked(count, ' ');
    for (char& letter : picked) letter = letters[below(letters.size())];
    return picked;
  }
  std::string wrapped(const std::string& line) {
    const std::size_t width = below(4) == 0 ? 1 + below(60) : line.size() + 1;
    std::string lines = line.substr(0, width) + line_end_;
    for (std::size_t at = width; at < line.size(); at += width) {
      lines += line.substr(at, width) + line_end_;
    }
    return lines;
  }

  std::mt19937 random_;
  std::string line_end_;
};

class Batches : public ::testing::Test {
 protected:
  ScratchFolder folder;
  InputOptions options;
};

TEST_F(Batches, WhereTheTextStopsNeverChangesTheRecords) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    options.format = seed % 3 == 0 ? ReadFormat::kFasta : ReadFormat::kFastq;
    const char terminator = seed % 4 == 3 ? '\r' : '\n';
    const std::string text = RandomFile(seed, options.format, 20).text + terminator + terminator;
    const auto cut_in_steps = [&](std::size_t step) {
      reads::Cutter cutter(options, 0);
      cutter.restart(terminator);
      std::vector<reads::Fields> records;
      for (std::size_t size = 0; size < text.size(); size += step) {
        cutter.cut(std::string_view(text).substr(0, size), false, text.size(), records);
      }
      cutter.cut(text, true, text.size(), records);
      Sizes starts;
      for (const auto& [name, bases, qualities, record] : records) {
        starts.insert(starts.end(),
                      {name.start, bases.start, qualities.start, record.start, record.size});
      }
      return starts;
    };
    const Sizes whole = cut_in_steps(text.size());
    ASSERT_EQ(whole.size(), 5 * 20) << "seed " << seed;
    EXPECT_EQ(cut_in_steps(1), whole) << "seed " << seed;
    EXPECT_EQ(cut_in_steps(67), whole) << "seed " << seed;
  }
}

TEST_F(Batches, TheirSizeNeverChangesTheReads) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    options.format = seed % 3 == 0 ? ReadFormat::kFasta : ReadFormat::kFastq;
    const RandomFile file(seed, options.format, 400);
    options.reads = {folder.write("in", file.text)};
    const std::string records = drain(options).records;
    for (const std::uint32_t batch_reads : {1, 2, 7, 150, 399, 400, 401}) {
      const Drained all = drain(options, batch_reads);
      ASSERT_EQ(all.error, "") << "seed " << seed;
      ASSERT_EQ(all.reads, file.reads) << "seed " << seed << ", batches of " << batch_reads;
      ASSERT_EQ(all.records, records) << "seed " << seed << ", batches of " << batch_reads;
    }
  }
}

TEST_F(Batches, MatesStayTogetherAcrossFilesOfDifferentSizes) {
  const RandomFile a(1, ReadFormat::kFastq, 100, "/1"), b(2, ReadFormat::kFastq, 200, "/1");
  const RandomFile c(3, ReadFormat::kFastq, 250, "/2"), d(4, ReadFormat::kFastq, 50, "/2");
  options.reads = {folder.write("a", a.text), folder.write("none", ""), folder.write("b", b.text)};
  options.mates = {folder.write("c", c.text), folder.write("d", d.text), folder.path("none")};
  Reads pairs;
  for (std::size_t i = 0; i < 300; ++i) {
    pairs.push_back((i < 100 ? a.reads[i] : b.reads[i - 100]) + " & " +
                    (i < 250 ? c.reads[i] : d.reads[i - 250]));
  }
  for (const std::uint32_t batch_reads : {1, 7, 100, 5000}) {
    const Drained all = drain(options, batch_reads);
    EXPECT_EQ(all.error, "");
    EXPECT_EQ(all.reads, pairs);
  }
}

TEST_F(Batches, AreFullUntilTheEnd) {
  for (const auto& [count, sizes] :
       {std::pair{0, Sizes{}}, {4999, Sizes{4999}}, {5000, Sizes{5000}}, {5001, Sizes{5000, 1}}}) {
    options = {};
    options.reads = {folder.write("in", fastq(count, 50))};
    EXPECT_EQ(drain(options, 5000).batch_sizes, sizes);
    options.mates = options.reads;
    EXPECT_EQ(drain(options, 5000).batch_sizes, sizes);
    options = {};
    options.format = ReadFormat::kInterleaved;
    options.reads = {folder.write("in", fastq(2 * count, 50))};
    EXPECT_EQ(drain(options, 5000).batch_sizes, sizes);
  }
}

TEST_F(Batches, StaySmall) {
  std::size_t most = 0;
  const auto measure = [&](const ReadBatch& batch) { most = std::max(most, batch.memory_bytes()); };
  options.reads = {folder.write("few", fastq(10, 50))};
  EXPECT_EQ(drain(options, 32768, measure).reads.size(), 10);
  EXPECT_LT(most, 4096);

  // Records that turn much longer in the middle of a batch, in one mate's file only.
  options.reads = {folder.write("short", fastq(8000, 2, "r/1"))};
  options.mates = {folder.write("growing", fastq(2000, 2, "r/2") + fastq(6000, 1000, "r/2"))};
  const Drained all = drain(options, 32768, measure);
  EXPECT_EQ(all.reads.size(), 8000);
  EXPECT_EQ(all.error, "");
  EXPECT_LT(most, 6 << 20);
}

TEST_F(Batches, NumbersRunAcrossFilesAndSkippedReads) {
  options.reads = {folder.write("a", fastq(3)), folder.write("b", fastq(4))};
  options.skip = 2;
  options.up_to = 3;
  for (const std::uint32_t batch_reads : {1, 2, 100}) {
    EXPECT_EQ(drain(options, batch_reads).reads, (Reads{"2|A|I", "3|A|I", "4|A|I"}));
  }
  options.skip = 9;
  EXPECT_EQ(drain(options).batch_sizes, Sizes{});
}

TEST_F(Batches, FaultsCountRecordsWithinTheirFileAndAreIgnoredPastTheLimit) {
  for (const char* fault : {"@x\nAC\n", "@x\nAC\n+\nI \n"}) {
    options = {};
    options.reads = {folder.write("a", fastq(3)), folder.write("b", fastq(5) + fault)};
    options.skip = 1;
    EXPECT_THAT(drain(options, 2).error, HasSubstr("/b: record 6 (x): "));
    options.up_to = 7;
    EXPECT_EQ(drain(options).error, "");
    EXPECT_EQ(drain(options).reads.size(), 7);
  }
}

TEST_F(Batches, ACutStreamIsAnErrorUnlessTheLimitComesFirst) {
  options.window_length = options.window_step = 10;
  for (const auto format : {ReadFormat::kFastq, ReadFormat::kFasta, ReadFormat::kWindows}) {
    const std::string text =
        RandomFile(0, format == ReadFormat::kFastq ? format : ReadFormat::kFasta, 600).text;
    gzFile file = gzopen(folder.path("whole").c_str(), "wb");
    ASSERT_EQ(gzwrite(file, text.data(), text.size()), text.size());
    ASSERT_EQ(gzclose(file), Z_OK);
    const std::string whole = folder.read("whole");
    options.format = format;
    for (const std::size_t size : {whole.size() / 4, whole.size() / 2, whole.size() - 1}) {
      options.reads = {folder.write("cut.gz", whole.substr(0, size))};
      options.up_to = InputOptions().up_to;
      EXPECT_THAT(drain(options).error, AllOf(HasSubstr("cut.gz: "), HasSubstr("gzip")));
      options.up_to = 50;
      EXPECT_EQ(drain(options).error, "");
      EXPECT_EQ(drain(options).reads.size(), 50);
    }
  }
}

TEST_F(Batches, UnequalMateFilesAreRefused) {
  options.reads = {folder.write("long", fastq(3, 1, "r"))};
  options.mates = {folder.write("short", fastq(2))};
  const auto explains = [&](const std::string& option) {
    return AllOf(HasSubstr("/long: record 3 (r): it has no mate"),
                 HasSubstr("fewer reads in " + option + " (" + folder.path("short")));
  };
  EXPECT_THAT(drain(options).error, explains("-2"));
  std::swap(options.reads, options.mates);
  EXPECT_THAT(drain(options, 2).error, explains("-1"));
  options.up_to = 2;
  EXPECT_EQ(drain(options).error, "");
}

TEST_F(Batches, ABadListIsRefusedBeforeAnyRead) {
  const std::string good = folder.write("good", fastq(1));
  for (const auto& [entry, cause] : {std::pair{folder.path("absent"), "absent: cannot read"},
                                     {folder.root(), "is a folder"},
                                     {"-", "only once"}}) {
    options.reads = {good, entry, "-"};
    const Drained all = drain(options);
    EXPECT_THAT(all.error, HasSubstr(cause));
    EXPECT_EQ(all.reads, Reads{});
  }
}

TEST_F(Batches, OneProgramMayWriteBothMatesPipes) {
  constexpr std::size_t kPairs = 20000;
  options.reads = {folder.path("1")};
  options.mates = {folder.path("2")};
  ASSERT_EQ(mkfifo(options.reads[0].c_str(), 0600), 0);
  ASSERT_EQ(mkfifo(options.mates[0].c_str(), 0600), 0);
  const std::jthread writer([&] {
    std::ofstream seconds(options.mates[0]);
    std::ofstream firsts(options.reads[0]);
    for (std::size_t i = 0; i < kPairs; ++i) {
      firsts << fastq(1, 100);
      seconds << fastq(1, 50);
    }
  });
  EXPECT_EQ(ReadSource(options, 1, 1).progress(), std::nullopt);
  EXPECT_EQ(drain(options, 8000).reads.size(), kPairs);
}

TEST_F(Batches, OneMatesPipeMayRunAheadByWhatItHolds) {
  constexpr std::size_t kTurns = 4;
  const std::size_t lead = (900 << 10) / fastq(1, 100).size();
  options.reads = {folder.path("1")};
  options.mates = {folder.path("2")};
  ASSERT_EQ(mkfifo(options.reads[0].c_str(), 0600), 0);
  ASSERT_EQ(mkfifo(options.mates[0].c_str(), 0600), 0);
  const std::jthread writer([&] {
    std::string text;
    for (std::size_t i = 0; i < lead; ++i) text += fastq(1, 100);
    std::ofstream firsts(options.reads[0]);
    std::ofstream seconds(options.mates[0]);
    for (std::size_t turn = 0; turn < kTurns; ++turn) {
      firsts << text << std::flush;
      seconds << text << std::flush;
    }
  });
  EXPECT_EQ(drain(options, 100).reads.size(), kTurns * lead);
}

TEST_F(Batches, ProgressRisesToOne) {
  options.reads = {folder.write("a", fastq(100)), folder.write("b", fastq(300))};
  ReadSource source(options, 1000, 1);
  std::vector<std::optional<double>> steps = {source.progress()};
  for (ReadBatch batch; source.next(batch);) steps.push_back(source.progress());
  EXPECT_THAT(steps, ElementsAre(0.0, 0.25, 1.0));
}

}  // namespace
}  // namespace gpualign::testing
