// The expected records and texts are samtools 1.16's.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <map>
#include <mutex>
#include <random>

#include "base/error.hpp"
#include "sorting/key_samples.hpp"
#include "sorting/sink_run.hpp"

namespace gpualign::sorting {
namespace {

using ::testing::HasSubstr;
using testing::Lines;
using testing::SinkRun;
using ::testing::ThrowsMessage;
using Duplicates = SinkOptions::Duplicates;

std::string read_at(const std::string& name, int flags, int position,
                    const std::string& cigar = "4M", const std::string& qualities = "IIII") {
  return fmt::format("{} {} a {} 30 {} * 0 0 ACGT {}", name, flags, position, cigar, qualities);
}

// The names, each with a star if it is marked as a duplicate.
std::string names_of(const Lines& lines) {
  std::string names;
  for (const std::string& line : lines) {
    const std::size_t blank = line.find(' ');
    names += line.substr(0, blank) + ((std::stoi(line.substr(blank)) & 1024) != 0 ? "* " : " ");
  }
  return names;
}

// Pairs and single reads, with many ties and duplicates.
Lines random_lines(int reads, int span) {
  std::mt19937 random(1);
  Lines lines;
  for (int read = 0; read < reads; ++read) {
    const std::string name = fmt::format("r{}", random() % 5000);
    const int position = 1 + random() % 40 * (span / 40);
    for (unsigned hits = 1 + random() % 3; hits > 0; --hits) {
      lines.push_back(read_at(name, random() % 2 * 16, position + random() % 3,
                              random() % 9 == 0 ? "1S2M400N1M" : "4M",
                              random() % 2 == 0 ? "IIII" : "II5I"));
    }
  }
  return lines;
}

std::shared_ptr<FilterOptions> filter(const Lines& words) {
  return std::make_shared<FilterOptions>(parse_filter_options(words));
}

TEST(KeySorter, IsStable) {
  for (const std::uint64_t mask : {0ULL, 0x3E0000FFFFULL, ~0ULL}) {
    for (const std::size_t count : {0, 1, 1000, 70'000}) {
      testing::expect_stable_sort(*make_cpu_key_sorter(), count, mask);
    }
  }
}

TEST(Header, SaysThatTheFileIsSorted) {
  EXPECT_EQ(sorted_header_text("@HD\tSO:unsorted\tGO:query\tVN:1.0\tSS:x\n@CO\tSO:x\n"),
            "@HD\tSO:coordinate\tVN:1.0\n@CO\tSO:x\n");
  EXPECT_EQ(sorted_header_text("@HD\tVN:1.0\n"), "@HD\tVN:1.0\tSO:coordinate\n");
  EXPECT_EQ(sorted_header_text("@CO\tx\n"), "@HD\tVN:1.6\tSO:coordinate\n@CO\tx\n");
}

TEST(Sort, GoesByReferencePositionStrandAndInputOrder) {
  SinkRun run;
  EXPECT_EQ(
      names_of(run.run({"u 4 * 0 0 * * 0 0 A I", "b 0 b 1 0 1M * 0 0 A I", read_at("r", 16, 9),
                        read_at("z", 0, 9), read_at("y", 0, 9), read_at("x", 16, 8)})),
      "x z y r b u ");
  EXPECT_EQ(run.sink->idxstats_text(), "a\t100000\t4\t0\nb\t1000\t1\t0\n*\t0\t0\t1\n");
  EXPECT_THAT(run.sink->flagstat_text(), HasSubstr("\n5 + 0 mapped (83.33% : N/A)\n"));
  EXPECT_EQ(run.run({}), Lines());
}

TEST(Fixmate, JoinsNeighboursOfOneNameWhereverPiecesEnd) {
  const Lines input{read_at("k", 2, 10) + " MC:Z:9M NM:i:0",
                    read_at("k", 256, 15),
                    read_at("k", 18, 20, "1S3M", "II/I"),
                    read_at("k", 3, 30),
                    "lone 69 * 0 0 * * 0 0 A I",
                    read_at("lone", 137, 40),
                    read_at("overhang", 0, 99'998)};
  const Lines expected{"k 35 a 10 30 4M = 20 13 ACGT IIII NM:i:0 MQ:i:30 MC:Z:1S3M ms:i:120",
                       read_at("k", 256, 15),
                       "k 19 a 20 30 1S3M = 10 -13 ACGT II/I MQ:i:30 MC:Z:4M ms:i:160",
                       read_at("k", 0, 30),
                       "lone 69 a 40 0 * = 40 0 A I MQ:i:30 MC:Z:4M ms:i:160",
                       "lone 137 a 40 30 4M = 40 0 ACGT IIII MC:Z:* ms:i:40",
                       "overhang 4 * 0 30 4M * 0 0 ACGT IIII"};
  SinkRun run;
  run.options.duplicates = Duplicates::kMark;
  for (std::size_t piece = 1; piece <= input.size(); ++piece) {
    EXPECT_EQ(run.run(input, piece), expected) << piece;
  }
}

TEST(Markdup, PrefersPairsThenScoresThenNames) {
  const Lines input{read_at("single", 0, 10),
                    read_at("q", 99, 10),
                    read_at("q", 147, 50),
                    read_at("p", 99, 10),
                    read_at("p", 147, 50),
                    read_at("poor", 0, 70, "4M", "5555"),
                    read_at("clipped", 0, 71, "1S3M"),
                    read_at("also", 0, 71, "1S3M"),
                    read_at("secondary", 256, 71, "1S3M")};
  SinkRun run;
  run.options.duplicates = Duplicates::kMark;
  EXPECT_EQ(names_of(run.run(input)), "single* q* p q* p poor* clipped secondary also* ");
  run.options.duplicates = Duplicates::kRemove;
  EXPECT_EQ(names_of(run.run(input)), "p p clipped secondary ");
  EXPECT_EQ(run.sink->stats().duplicates.json(), R"json({
    "COMMAND": "samtools markdup -r (by gpualign)",
    "READ": 9,
    "WRITTEN": 4,
    "EXCLUDED": 1,
    "EXAMINED": 8,
    "PAIRED": 4,
    "SINGLE": 4,
    "DUPLICATE PAIR": 2,
    "DUPLICATE SINGLE": 3,
    "DUPLICATE PAIR OPTICAL": 0,
    "DUPLICATE SINGLE OPTICAL": 0,
    "DUPLICATE NON PRIMARY": 0,
    "DUPLICATE NON PRIMARY OPTICAL": 0,
    "DUPLICATE PRIMARY TOTAL": 5,
    "DUPLICATE TOTAL": 5,
    "ESTIMATED_LIBRARY_SIZE": 1
}
)json");
}

TEST(Markdup, ForgetsAKeyAfter300Bases) {
  SinkRun run;
  run.options.duplicates = Duplicates::kMark;
  const auto with_read_at = [&](int position) {
    return names_of(run.run(
        {read_at("first", 0, 10), read_at("x", 0, position), read_at("last", 0, 410, "400H4M")}));
  };
  EXPECT_EQ(with_read_at(310), "first x last* ");
  EXPECT_EQ(with_read_at(311), "first x last ");
}

TEST(Spills, ChangeNothing) {
  const Lines input = random_lines(10'000, 4000);
  for (const Duplicates duplicates : {Duplicates::kIgnore, Duplicates::kMark}) {
    SinkRun run;
    run.options.duplicates = duplicates;
    const Lines expected = run.run(input);
    const std::string summary = run.sink->stats().duplicates.json();
    ASSERT_EQ(expected.size(), input.size());
    EXPECT_EQ(run.sink->stats().spilled_runs, 0);
    run.options.threads = 3;
    for (const std::uint64_t memory : {16 << 10, 1 << 20, 1 << 30}) {
      run.options.memory_bytes = memory;
      EXPECT_TRUE(run.run(input, 777) == expected) << memory;
      EXPECT_EQ(run.sink->stats().duplicates.json(), summary);
      EXPECT_EQ(run.sink->stats().spilled_runs > 1, memory < 1 << 30);
    }
  }
}

TEST(Spills, AFullDiskLeavesNothing) {
  SinkRun run;
  run.options.memory_bytes = 16 << 10;
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit small{10'000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &small), 0);
  EXPECT_THAT([&] { run.run(random_lines(2000, 4000)); },
              ThrowsMessage<OutputError>(HasSubstr("temporary file for sorting in")));
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  run.sink.reset();
  EXPECT_TRUE(std::filesystem::is_empty(run.folder.root()));
}

TEST(Sink, AFailingThreadStopsTheOthersAndLeavesNothing) {
  SinkRun run;
  run.options.memory_bytes = 1 << 20;
  run.options.threads = 4;
  run.options.on_records = [](std::string_view, std::uint64_t number) {
    if (number == 1) throw InputError("no");
  };
  EXPECT_THROW(run.run(random_lines(3000, 4000)), InputError);
  run.sink.reset();
  EXPECT_TRUE(std::filesystem::is_empty(run.folder.root()));
}

TEST(Sink, HandsOutTheFinalRecordsInNumberedRuns) {
  for (const bool sort : {false, true}) {
    SinkRun run;
    run.options.sort = sort;
    run.options.memory_bytes = 64 << 10;
    run.options.threads = 3;
    run.options.filter = filter({"-F", "16"});
    std::mutex mutex;
    std::map<std::uint64_t, std::string> runs;
    run.options.on_records = [&](std::string_view records, std::uint64_t number) {
      const std::lock_guard lock(mutex);
      runs[number] = records;
    };
    const std::string expected = names_of(run.run(random_lines(1000, 4000), 100));
    std::string names;
    for (const auto& [number, records] : runs) {
      for (const BamView record : BamRecords(records)) names.append(record.name()).append(" ");
    }
    EXPECT_GT(runs.size(), 3);
    EXPECT_EQ(names, expected);
  }
}

TEST(Index, FindsWhatAScanFinds) {
  for (const int length : {300'000, 1 << 30}) {
    for (const auto format : {SinkOptions::Format::kBam, SinkOptions::Format::kBgzfSam}) {
      SinkRun run(length);
      run.options.format = format;
      run.options.memory_bytes = length == 1 << 30 ? 1 << 30 : 1 << 20;
      const std::string stale =
          run.folder.write(length == 1 << 30 ? "out.bam.bai" : "out.bam.csi", "");
      Lines input = random_lines(2000, length);
      input.push_back(read_at("long", 0, 16'000, "2M200000N2M"));
      const Lines all = run.run(input);
      EXPECT_FALSE(std::filesystem::exists(stale));
      EXPECT_TRUE(run.sink->index_path().ends_with(length == 1 << 30 ? ".csi" : ".bai"));
      for (const int position : {3, 200'000, length / 40 * 7 + 300, length / 40 * 39 + 5}) {
        Lines expected;
        for (const std::string& line : all) {
          const int start = std::stoi(line.substr(line.find(" a ") + 3));
          const int span = line.starts_with("long")         ? 200'004
                           : line.find("400N") != line.npos ? 403
                                                            : 4;
          if (start <= position && position < start + span) expected.push_back(line);
        }
        EXPECT_FALSE(expected.empty());
        EXPECT_EQ(run.read(fmt::format("a:{0}-{0}", position).c_str()), expected);
      }
    }
  }
}

TEST(Filter, TestsAndEdits) {
  SinkRun run;
  run.options.sort = false;
  run.options.format = SinkOptions::Format::kSam;
  const Lines input{read_at("z", 16, 20, "4M2H") + " NM:i:1 XA:i:0", read_at("y", 3, 10),
                    "x 4 * 0 0 * * 0 0 A I"};
  const auto kept = [&](const Lines& words) {
    run.options.filter = filter(words);
    return names_of(run.run(input));
  };
  EXPECT_EQ(kept({"-bhq30"}), "z y ");
  EXPECT_EQ(kept({"-F", "UNMAP", "-F", "0x10"}), "y ");
  EXPECT_EQ(kept({"-f3"}), "y ");
  EXPECT_EQ(kept({"-G", "3", "--rf", "17"}), "z ");
  EXPECT_EQ(kept({"-m", "6"}), "z ");
  EXPECT_EQ(kept({"-d", "NM:1"}), "z ");
  EXPECT_EQ(kept({"-e", "rname == \"a\" && pos < 20"}), "y ");
  EXPECT_EQ(kept({"-N", run.folder.write("names", "\xEF\xBB\xBFx\r\nz\r\n")}), "z x ");
  EXPECT_EQ(kept({"-L", run.folder.write("bed", "track x\r\n\r\na\t12\t19\r\n")}), "y ");
  EXPECT_EQ(kept({"-L", run.folder.write("bed", "a 13 20\n")}), "z ");
  run.options.filter = filter({"-x", "NM", "--remove-flags", "16", "--add-flags", "DUP"});
  EXPECT_EQ(run.run(input)[0], read_at("z", 1024, 20, "4M2H") + " XA:i:0");
}

TEST(Filter, NamesWhatItRefuses) {
  const testing::ScratchFolder folder;
  for (const auto& [words, message] : std::vector<std::pair<Lines, std::string>>{
           {{"-U", "rest.bam"}, "-U is not supported"},
           {{"chr1:1-5"}, "'chr1:1-5' is not an option"},
           {{"-F", "DUPLICATE"}, "-F: 'DUPLICATE' is no set of flags"},
           {{"-e", "mapq >"}, "is no valid expression"},
           {{"-L", folder.write("bed", "a\t1\t2\na\t5\tx\n")}, "bed, line 2"}}) {
    const Lines& given = words;
    EXPECT_THAT([&] { filter(given); }, ThrowsMessage<InputError>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace gpualign::sorting
