#include <gmock/gmock.h>

#include <atomic>
#include <cerrno>
#include <system_error>
#include <vector>

#include "base/byte_buffer.hpp"
#include "base/cgroup.hpp"
#include "base/error.hpp"
#include "base/system.hpp"
#include "support/scratch_folder.hpp"

namespace gpualign {
namespace {

class Cgroup : public ::testing::Test {
 protected:
  void set(const std::string& file, const std::string& value) {
    folder_.write("mount/" + file, value + "\n");
  }

  void expect_limits(const std::string& membership, const CgroupLimits& expected) {
    const CgroupLimits limits =
        read_cgroup_limits(folder_.write("membership", membership), folder_.path("mount"));
    EXPECT_EQ(limits.cores, expected.cores);
    EXPECT_EQ(limits.memory_bytes, expected.memory_bytes);
  }

  testing::ScratchFolder folder_;
};

TEST_F(Cgroup, Version2TakesTheTightestOfAllAncestorsButNotOfSiblings) {
  set("slurm/cpu.max", "300000 100000");
  set("slurm/memory.max", "max");
  set("slurm/job/cpu.max", "max 100000");
  set("slurm/job/memory.max", "8589934592");
  set("slurm/job/step/cpu.max", "800000 100000");
  set("slurm/job/step/memory.max", "17179869184");
  set("slurm/other/memory.max", "4096");
  expect_limits("0::/slurm/job/step\n", {3, 8589934592});
}

TEST_F(Cgroup, Version1HasAFolderForEachController) {
  set("cpu,cpuacct/a/cpu.cfs_quota_us", "100000");
  set("cpu,cpuacct/a/cpu.cfs_period_us", "50000");
  set("memory/memory.limit_in_bytes", "9223372036854771712");
  set("memory/b/memory.limit_in_bytes", "1048576");
  expect_limits("5:cpu,cpuacct:/a\n4:memory:/b\n1:name=systemd:/c\n0::/\n", {2, 1048576});
}

TEST_F(Cgroup, APartOfACoreCountsAsOne) {
  set("cpu.max", "150000 100000");
  expect_limits("0::/\n", {.cores = 2});
  set("cpu.max", "1000 100000");
  expect_limits("0::/\n", {.cores = 1});
}

TEST_F(Cgroup, AContainerSeesItsOwnGroupAtTheMount) {
  set("memory/memory.limit_in_bytes", "65536");
  expect_limits("4:memory:/docker/abc:def\n", {.memory_bytes = 65536});
}

TEST_F(Cgroup, AbsentUnlimitedAndUnreadableValuesSetNoLimit) {
  set("cpu/cpu.cfs_quota_us", "-1");
  set("cpu/cpu.cfs_period_us", "100000");
  set("cpu.max", "100000 0");
  set("memory.max", "plenty");
  for (const char* membership : {"", "nonsense", "0::\n", "2:cpu:/\n0::/gone\n"}) {
    expect_limits(membership, {});
  }
}

TEST(FormatBytes, PicksTheLargestUnit) {
  EXPECT_EQ(format_bytes(0), "0.0 KiB");
  EXPECT_EQ(format_bytes(1 << 20), "1.0 MiB");
  EXPECT_EQ(format_bytes(std::uint64_t{3} << 29), "1.5 GiB");
  EXPECT_EQ(format_bytes(std::uint64_t{1} << 51), "2048.0 TiB");
}

TEST(ParallelFor, RunsEveryTaskOnce) {
  for (const unsigned threads : {0, 1, 4}) {
    for (const std::size_t count : {0, 1, 3, 500}) {
      std::vector<int> runs(count);
      parallel_for(count, threads, [&](std::size_t i) { ++runs[i]; });
      EXPECT_EQ(runs, std::vector<int>(count, 1));
    }
  }
}

TEST(ParallelFor, StartsNothingAfterAThrowAndPassesItOn) {
  for (const unsigned threads : {1, 4}) {
    std::atomic<unsigned> started = 0;
    const auto task = [&](std::size_t i) {
      ++started;
      if (i >= 10) throw InputError("planted");
    };
    EXPECT_THROW(parallel_for(1000, threads, task), InputError);
    EXPECT_LE(started, 10 + threads);
  }
}

template <typename Fault>
void expect_exit(const Fault& fault, int status, const std::string& message) {
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(run_program("tool", [&]() -> int { throw Fault(fault); }), status);
  EXPECT_THAT(::testing::internal::GetCapturedStderr(),
              ::testing::StartsWith("tool: error: " + message));
}

TEST(RunProgram, GivesEachKindOfFaultItsStatus) {
  EXPECT_EQ(run_program("tool", [] { return 7; }), 7);
  expect_exit(InputError("a"), 1, "a\n");
  expect_exit(OutputError("b"), 3, "b\n");
  expect_exit(MemoryError("c"), 4, "c\n");
  expect_exit(std::bad_alloc(), 4, "out of host memory");
  expect_exit(std::system_error(EAGAIN, std::generic_category()), 4, "cannot start a thread");
  expect_exit(GpuError("d"), 5, "d\n");
  expect_exit(std::logic_error("e"), 6, "e\n");
}

TEST(ByteBuffer, KeepsItsContentAsItGrowsIntoHugePages) {
  ByteBuffer buffer;
  std::string expected;
  for (char letter = 'a'; expected.size() < (std::size_t{5} << 20); ++letter) {
    const std::string piece(expected.size() + 1, letter);
    buffer.append(piece);
    expected += piece;
    std::memset(buffer.data() + buffer.capacity(), 0, ByteBuffer::kSlack);
    ASSERT_TRUE(buffer.view() == expected);
  }
}

}  // namespace
}  // namespace gpualign
