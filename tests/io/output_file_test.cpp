#include "io/output_file.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "io/mapped_writer.hpp"
#include "support/scratch_folder.hpp"

namespace gpualign {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::KilledBySignal;
using ::testing::ThrowsMessage;
using Staging = OutputFile::Staging;

std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

void put(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

class StagedFile : public ::testing::TestWithParam<Staging> {
 protected:
  [[nodiscard]] OutputFile begin(const std::string& name) const {
    OutputFile file(folder.path(name), GetParam());
    file.write("new");
    return file;
  }
  void expect_unharmed() const {
    EXPECT_THAT(names_in(folder.root()), ElementsAre("out"));
    EXPECT_EQ(folder.read("out"), "old");
  }

  testing::ScratchFolder folder;
  std::string out = folder.write("out", "old");
};

INSTANTIATE_TEST_SUITE_P(Both, StagedFile,
                         ::testing::Values(Staging::kNamelessIfPossible, Staging::kHiddenName));

TEST_P(StagedFile, TakesItsNameOnlyOnCommit) {
  const std::string large(1 << 20, 'x');
  OutputFile file = begin("fresh");
  file.write(large);
  file.write("end");
  file.finish();
  EXPECT_FALSE(fs::exists(folder.path("fresh")));
  file.commit();
  EXPECT_TRUE(folder.read("fresh") == "new" + large + "end");
  EXPECT_THAT(names_in(folder.root()), ElementsAre("fresh", "out"));
}

TEST_P(StagedFile, ReplacesAFileAndKeepsItsMode) {
  fs::permissions(out, fs::perms(0640));
  begin("out").commit();
  EXPECT_EQ(folder.read("out"), "new");
  EXPECT_EQ(fs::status(out).permissions(), fs::perms(0640));
  EXPECT_THAT(names_in(folder.root()), ElementsAre("out"));
}

TEST_P(StagedFile, LeavesNothingWithoutCommit) {
  begin("out").finish();
  expect_unharmed();
}

TEST_P(StagedFile, KeepsLinksAndSparesTheirTargetUntilCommit) {
  fs::create_directory(folder.path("sub"));
  fs::create_symlink("../out", folder.path("sub/link"));
  fs::create_symlink("sub/link", folder.path("first"));
  fs::create_symlink("absent", folder.path("dangling"));
  begin("first").finish();
  EXPECT_EQ(folder.read("out"), "old");
  begin("first").commit();
  begin("dangling").commit();
  EXPECT_EQ(folder.read("out"), "new");
  EXPECT_EQ(folder.read("absent"), "new");
  for (const char* name : {"first", "sub/link", "dangling"}) {
    EXPECT_TRUE(fs::is_symlink(folder.path(name))) << name;
  }
}

TEST_P(StagedFile, SignalsCleanUp) {
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) {
    const auto interrupted = [&] {
      signal(number, SIG_DFL);
      install_signal_cleanup();
      const OutputFile first = begin("out");
      const OutputFile second = begin("other");
      raise(number);
    };
    EXPECT_EXIT(interrupted(), KilledBySignal(number), "");
    expect_unharmed();
  }
}

TEST_P(StagedFile, ClosedPipeEndsTheProcessEvenIfTheSignalIsIgnored) {
  const auto write_to_closed_pipe = [&] {
    signal(SIGPIPE, SIG_IGN);
    install_signal_cleanup();
    const OutputFile other = begin("out");
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    close(ends[0]);
    put("/dev/fd/" + std::to_string(ends[1]), "lost");
  };
  EXPECT_EXIT(write_to_closed_pipe(), KilledBySignal(SIGPIPE), "");
  expect_unharmed();
}

TEST_P(StagedFile, IsRemovedWhenMemoryRunsOutWhereNothingMayThrow) {
  const auto run_out = [&]() -> int {
    install_signal_cleanup();
    const OutputFile file = begin("out");
    try {
      throw std::bad_alloc();
    } catch (...) {
      std::terminate();
    }
  };
  EXPECT_EXIT(_exit(run_program("test", run_out)), ::testing::ExitedWithCode(4), "host memory");
  expect_unharmed();
}

TEST_P(StagedFile, CannotBeCommittedAfterPassingTheSizeLimit) {
  const auto write_too_much = [&] {
    const rlimit limit{1000, 1000};
    setrlimit(RLIMIT_FSIZE, &limit);
    install_signal_cleanup();
    OutputFile file = begin("out");
    EXPECT_THROW(file.write(std::string(1 << 20, 'x')), OutputError);
    file.commit();
    return 0;
  };
  EXPECT_EXIT(_exit(run_program("test", write_too_much)), ::testing::ExitedWithCode(3),
              "out: File too large");
  expect_unharmed();
}

TEST(OutputFile, IgnoredSignalsStayIgnored) {
  const auto hang_up = [] {
    signal(SIGHUP, SIG_IGN);
    install_signal_cleanup();
    raise(SIGHUP);
    _exit(0);
  };
  EXPECT_EXIT(hang_up(), ::testing::ExitedWithCode(0), "");
}

TEST(OutputFile, SigkillLeavesNoNamelessFile) {
  const testing::ScratchFolder folder;
  const int probe = open(folder.root().c_str(), O_TMPFILE | O_WRONLY, 0600);
  if (probe < 0) GTEST_SKIP() << "the file system has no O_TMPFILE";
  close(probe);
  const auto killed = [&] {
    const OutputFile file(folder.path("out"));
    raise(SIGKILL);
  };
  EXPECT_EXIT(killed(), KilledBySignal(SIGKILL), "");
  EXPECT_THAT(names_in(folder.root()), ElementsAre());
}

constexpr std::size_t kMiB = 1 << 20;

// No two pages of it are alike.
std::string long_text(std::size_t size) {
  std::string text(size, '.');
  for (std::size_t at = 0; at + sizeof at <= size; at += 1021)
    std::memcpy(&text[at], &at, sizeof at);
  return text;
}

// Gives whether the last bytes went through a mapping.
bool put_with_helpers(const std::string& path, std::string_view text, std::size_t piece) {
  OutputFile file(path);
  file.allow_helpers(3);
  for (std::size_t at = 0; at < text.size(); at += piece) file.write(text.substr(at, piece));
  std::string mappings;
  std::getline(std::ifstream("/proc/self/maps"), mappings, '\0');
  file.commit();
  return mappings.find(fs::canonical(path).parent_path().string()) != std::string::npos;
}

bool can_be_mapped(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CREAT, 0600));
  return MappedWriter::suits(file.number()) && MappedWriter(file.number(), 0, 1).write("x") == 1;
}

TEST(OutputFile, HelpersChangeNoByte) {
  const testing::ScratchFolder folder;
  if (!can_be_mapped(folder.path("probe"))) GTEST_SKIP() << "this system maps no output files";
  int mapped = 0;
  for (const std::size_t size : {32 * kMiB, 32 * kMiB + 1, 40 * kMiB, 75 * kMiB + 5}) {
    const std::string text = long_text(size);
    for (const std::size_t piece : {kMiB, 11 * kMiB + 7}) {
      mapped += put_with_helpers(folder.path("out"), text, piece);
      EXPECT_TRUE(folder.read("out") == text) << size << " in pieces of " << piece;
    }
  }
  EXPECT_GT(mapped, 0);
}

TEST(OutputFile, HelpersNeedNoMoreRoomThanTheFileDoes) {
  const testing::ScratchFolder folder;
  const std::string text = long_text(51 * kMiB);
  const auto write_within = [&](rlim_t bytes) {
    install_signal_cleanup();
    const rlimit limit{bytes, bytes};
    setrlimit(RLIMIT_FSIZE, &limit);
    _exit(run_program("test", [&] {
      put_with_helpers(folder.path("out"), text, 3 * kMiB);
      return 0;
    }));
  };
  EXPECT_EXIT(write_within(text.size() - 1), ::testing::ExitedWithCode(3), "out: File too large");
  EXPECT_THAT(names_in(folder.root()), ElementsAre());
  EXPECT_EXIT(write_within(text.size()), ::testing::ExitedWithCode(0), "");
  EXPECT_TRUE(folder.read("out") == text);
}

TEST(OutputFile, WritesThroughANamedPipe) {
  const testing::ScratchFolder folder;
  const std::string path = folder.path("pipe");
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  put(path, "abc");
  std::string received(3, ' ');
  EXPECT_EQ(read(reader, received.data(), received.size()), 3);
  close(reader);
  EXPECT_EQ(received, "abc");
  EXPECT_TRUE(fs::is_fifo(path));
}

TEST(OutputFile, AddsToAFileThatTheShellOpened) {
  const testing::ScratchFolder folder;
  const int descriptor = open(folder.write("log", "first ").c_str(), O_WRONLY | O_APPEND);
  put("/dev/fd/" + std::to_string(descriptor), "second");
  close(descriptor);
  EXPECT_EQ(folder.read("log"), "first second");
}

TEST(OutputFile, FailuresNameTheFileAndTheCause) {
  const testing::ScratchFolder folder;
  fs::create_symlink("loop", folder.path("loop"));
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"/dev/full", "No space left"},
      {folder.root(), "Is a directory"},
      {folder.path("loop"), "Too many levels"},
      {folder.path("absent/out"), "folder " + folder.path("absent") + ": No such file"}};
  for (const auto& failure : cases) {
    EXPECT_THAT([&] { put(failure.first, "x"); },
                ThrowsMessage<OutputError>(HasSubstr(failure.first + ": " + failure.second)));
  }
}

}  // namespace
}  // namespace gpualign
