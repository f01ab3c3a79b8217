// The sorters against each other, and the builder's choice between them.
// test_with_bowtie.py compares the files with bowtie-build's.
#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <filesystem>
#include <numeric>
#include <string>

#include "index/builder/builder.hpp"
#include "index/builder/doubling_sorter.hpp"
#include "index/builder/loop_machine.hpp"
#include "support/gpu.hpp"
#include "support/scratch_folder.hpp"
#include "support/sequences.hpp"

namespace gpualign::build {
namespace {

using ::testing::HasSubstr;
using testing::kLetters;
using testing::LoopMachine;
using testing::random_bases;
using testing::repeated;

constexpr std::uint64_t kAmpleBytes = std::uint64_t{1} << 36;

PackedText pack(const std::string& bases) {
  PackedText text;
  for (const char base : bases) text.append_word(kLetters.find(base), 1);
  text.seal();
  return text;
}

// Runs of T at the end look like the padding, which makes them the hardest case.
std::vector<std::string> awkward_texts(std::size_t n) {
  const std::string unique = random_bases(n / 2 + 1, n);
  const std::string tees(n / 3, 'T');
  return {random_bases(n, n + 1),
          std::string(n, 'A'),
          std::string(n, 'T'),
          repeated("GT", n),
          repeated(random_bases(171, 2), n),
          unique + unique,
          tees + unique + tees + "A" + unique + tees};
}

void expect_same(const Transform& actual, const Transform& expected) {
  EXPECT_TRUE(actual.bwt.view() == expected.bwt.view());
  EXPECT_TRUE(actual.samples.view() == expected.samples.view());
  EXPECT_EQ(actual.marker_row, expected.marker_row);
  EXPECT_TRUE(actual.kmer_counts == expected.kmer_counts);
}

template <typename Row>
void check_doubling(LoopMachine& machine, const std::string& bases, const IndexShape& shape,
                    const SortObserver& observer = {}) {
  const PackedText text = pack(bases);
  expect_same(DoublingSorter<LoopMachine, Row>(machine, text, observer).run(shape),
              transform_on_cpu(text, shape, 1));
}

TEST(CpuTransform, PutsTheEndMarkerAfterT) {
  const Transform result = transform_on_cpu(pack("GATTACACAT"), {4, 0, 1}, 1);
  const auto* samples = reinterpret_cast<const std::uint32_t*>(result.samples.data());
  EXPECT_THAT(std::vector(samples, samples + 11),
              ::testing::ElementsAre(4, 6, 1, 8, 5, 7, 0, 3, 2, 9, 10));
  EXPECT_EQ(result.marker_row, 6U);
  EXPECT_THAT(result.kmer_counts, ::testing::ElementsAre(4, 2, 1, 3));
}

TEST(DoublingSorter, EqualsTheCpuOnAwkwardTexts) {
  for (const unsigned n : {1, 2, 31, 32, 33, 63, 64, 65, 97, 128, 700}) {
    for (const std::string& bases : awkward_texts(n)) {
      SCOPED_TRACE(bases);
      LoopMachine whole(kAmpleBytes, 1 << 20);
      check_doubling<std::uint32_t>(whole, bases, {4, 0, 1 + n % 5});
      LoopMachine sliced(kAmpleBytes, 2 + n / 9);
      check_doubling<std::uint64_t>(sliced, bases, {8, n % 8, 3});
    }
  }
}

TEST(DoublingSorter, GivesTheSameOrAnErrorAtEveryMemorySize) {
  const std::string unique = random_bases(1000, 3);
  const std::string bases = unique + std::string(50, 'A') + unique + std::string(40, 'T');
  unsigned refused = 0;
  unsigned in_pieces = 0;
  unsigned whole = 0;
  for (std::uint64_t bytes = 6000; bytes < 200'000; bytes += bytes / 5) {
    SCOPED_TRACE(bytes);
    LoopMachine machine(bytes, 50);
    bool short_of_memory = false;
    SortObserver observer;
    observer.on_short_memory = [&] { short_of_memory = true; };
    try {
      check_doubling<std::uint32_t>(machine, bases, {8, 0, 2}, observer);
      ++(short_of_memory ? in_pieces : whole);
    } catch (const MemoryError&) {
      ++refused;
    }
    EXPECT_EQ(machine.available_bytes(), bytes);
  }
  EXPECT_GT(refused, 0U);
  EXPECT_GT(in_pieces, 5U);
  EXPECT_GT(whole, 0U);
}

// Memory this tight also sends the ties to the host and splits each pass over the text.
TEST(DoublingSorter, NeedsLittleMoreThanFourBytesABase) {
  const std::string unique = random_bases(20'000, 4);
  LoopMachine machine(40'000 * 5, 100);
  check_doubling<std::uint32_t>(machine, unique + unique.substr(0, 300) + random_bases(19'700, 5),
                                {4, 3, 2});
  LoopMachine for_twins(8'000 * 14, 100);
  check_doubling<std::uint32_t>(for_twins, unique.substr(0, 4000) + unique.substr(0, 4000),
                                {4, 9, 2});
}

TEST(DoublingSorter, SortsEachSuffixOfALongRepeatOnlyLogarithmicallyOften) {
  constexpr std::uint64_t kLength = 4096;
  for (const std::string& bases : awkward_texts(kLength)) {
    LoopMachine machine(kAmpleBytes, 1 << 20);
    check_doubling<std::uint32_t>(machine, bases, {4, 5, 4});
    EXPECT_LE(machine.sorted(), bases.size() * std::bit_width(2 * kLength / kWordBases));
  }
}

void check_gpu(GpuSorter& gpu, const std::string& bases, const SortObserver& observer = {}) {
  const PackedText text = pack(bases);
  for (const IndexShape shape : {IndexShape{4, 5, 10}, IndexShape{8, 0, 4}}) {
    expect_same(gpu.transform(text, shape, observer), transform_on_cpu(text, shape, 2));
  }
}

TEST(GpuSorter, EqualsTheCpuOnAwkwardTexts) {
  GPUALIGN_NEED_GPU();
  const auto gpu = open_gpu_sorter({});
  for (const unsigned n : {1, 32, 33, 513, 5000, 300'000}) {
    for (const std::string& bases : awkward_texts(n)) {
      SCOPED_TRACE(std::to_string(n) + ": " + bases.substr(0, 40));
      check_gpu(*gpu, bases);
    }
  }
}

TEST(GpuSorter, ResumesLaunchesThatRunOutOfTime) {
  GPUALIGN_NEED_GPU();
  const std::string unique = random_bases(500'000, 6);
  const std::string bases = unique + std::string(1'000'000, 'A') + unique;
  DeviceOptions options;
  const auto relaxed = open_gpu_sorter(options);
  check_gpu(*relaxed, bases);
  options.kernel_ms = 0.001;
  const auto hurried = open_gpu_sorter(options);
  check_gpu(*hurried, bases);
  EXPECT_GT(hurried->stats().launches.launches, 4 * relaxed->stats().launches.launches);
}

TEST(GpuSorter, KeepsWithinAMemoryCap) {
  GPUALIGN_NEED_GPU();
  DeviceOptions options;
  options.memory_cap_bytes = std::uint64_t{224} << 20;
  const auto gpu = open_gpu_sorter(options);
  bool short_of_memory = false;
  SortObserver observer;
  observer.on_short_memory = [&] { short_of_memory = true; };
  const std::string unique = random_bases(1'200'000, 7);
  check_gpu(*gpu, unique + unique, observer);
  EXPECT_TRUE(short_of_memory);
  EXPECT_THROW(check_gpu(*gpu, random_bases(10'000'000, 9)), MemoryError);
}

// Sorts on the CPU, and throws a Fault when `sorts` are used up.
template <typename Fault>
class FailingGpu final : public GpuSorter {
 public:
  explicit FailingGpu(unsigned sorts) : sorts_(sorts) {}

  Transform transform(const PackedText& text, const IndexShape& shape,
                      const SortObserver& observer) override {
    if (sorts_-- == 0) throw Fault("planted");
    observer.on_short_memory();
    return transform_on_cpu(text, shape, 1);
  }
  [[nodiscard]] DeviceStats stats() const override { return {}; }

 private:
  unsigned sorts_;
};

class Builder : public ::testing::Test {
 protected:
  Builder() {
    options_.inputs = {folder_.write("in.fa", ">a\n" + random_bases(900, 8) + "NNACCA\n")};
    options_.ftab_bases = 3;
    options_.threads = 2;
    options_.device.kind = DeviceOptions::Kind::kGpu;
  }

  template <typename Fault>
  void plant_fault(unsigned sorts) {
    host_.open_gpu = [sorts](const DeviceOptions&) {
      return std::make_unique<FailingGpu<Fault>>(sorts);
    };
  }

  BuildStats build(const std::string& name) {
    options_.prefix = folder_.path("out/" + name);
    std::filesystem::create_directory(folder_.path("out"));
    const auto close = [](std::FILE* file) { std::fclose(file); };
    const std::unique_ptr<std::FILE, decltype(close)> log(
        std::fopen(folder_.path("log").c_str(), "w"), close);
    Console console(log.get(), false);
    return build_index(options_, host_, console);
  }

  [[nodiscard]] std::string index_bytes(const std::string& name) const {
    std::string bytes;
    for (const char* part : {".1", ".2", ".3", ".4", ".rev.1", ".rev.2"}) {
      bytes += folder_.read("out/" + name + part + ".ebwt");
    }
    return bytes;
  }

  testing::ScratchFolder folder_;
  BuildOptions options_;
  Host host_{kAmpleBytes, {}};
};

TEST_F(Builder, MovesToTheCpuWhenGpuMemoryRunsOutAndSaysSo) {
  plant_fault<MemoryError>(2);
  EXPECT_EQ(build("gpu").directions[1].device, "gpu");
  EXPECT_THAT(folder_.read("log"), HasSubstr("sorting in smaller pieces"));
  for (const unsigned sorts : {0, 1}) {
    plant_fault<MemoryError>(sorts);
    const BuildStats stats = build("moved");
    EXPECT_EQ(stats.directions[0].device, sorts == 0 ? "cpu" : "gpu");
    EXPECT_EQ(stats.directions[1].device, "cpu");
    EXPECT_THAT(folder_.read("log"), HasSubstr("# sorting on the CPU: planted"));
    EXPECT_TRUE(index_bytes("moved") == index_bytes("gpu"));
  }
}

TEST_F(Builder, LeavesNothingAfterAGpuFault) {
  plant_fault<GpuError>(1);
  EXPECT_THROW(build("x"), GpuError);
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path("out")));
}

TEST_F(Builder, UnderAutoTakesTheCpuForAnUnusableCardButNotForAFault) {
  options_.inputs = {folder_.write("in.fa", ">a\n" + std::string(6'000'000, 'A'))};
  options_.device.kind = DeviceOptions::Kind::kAuto;
  host_.open_gpu = [](const DeviceOptions&) -> std::unique_ptr<GpuSorter> {
    throw NoGpuError("too old");
  };
  EXPECT_EQ(build("x").device.name, "cpu");
  EXPECT_THAT(folder_.read("log"), HasSubstr("# sorting on the CPU: too old"));
  host_.open_gpu = [](const DeviceOptions&) -> std::unique_ptr<GpuSorter> { throw GpuError(""); };
  EXPECT_THROW(build("x"), GpuError);
}

TEST_F(Builder, LeavesNoStaleFileWithoutAWord) {
  options_.device.kind = DeviceOptions::Kind::kCpu;
  const auto log_of = [&](const std::string& name) {
    build(name);
    return folder_.read("log");
  };
  build("x");
  options_.inputs = {folder_.write("in.fa", ">b\nGATTACA\n")};
  EXPECT_THAT(log_of("clean"), ::testing::Not(HasSubstr("Warning")));
  options_.write_text = false;
  EXPECT_THAT(log_of("x"), HasSubstr("x.[34].ebwt are written anew"));
  EXPECT_TRUE(index_bytes("x") == index_bytes("clean"));
  options_.write_text = true;
  folder_.write("out/x.1.bt2", "");
  EXPECT_THAT(log_of("x"), ::testing::ContainsRegex("prefer the older .*x.1.bt2;"));
  options_.large_index = true;
  EXPECT_THAT(log_of("x"), HasSubstr("x.1.ebwt unless given --large-index"));
  options_.large_index = false;
  EXPECT_THAT(log_of("x"), HasSubstr("--large-index will still find the older"));
  options_.write_bwt = false;
  EXPECT_THAT(log_of("clean"), HasSubstr("--justref leaves the earlier"));
  EXPECT_THAT(log_of(""), HasSubstr("the prefix is a folder"));
}

TEST_F(Builder, DoesNotStartTheGpuForASmallReference) {
  options_.device.kind = DeviceOptions::Kind::kAuto;
  host_.open_gpu = [](const DeviceOptions&) -> std::unique_ptr<GpuSorter> {
    ADD_FAILURE() << "started";
    return nullptr;
  };
  EXPECT_EQ(build("x").device.name, "cpu");
}

TEST_F(Builder, SaysHowMuchMemoryTheCpuNeeds) {
  options_.device.kind = DeviceOptions::Kind::kCpu;
  host_.memory_bytes = 1024;
  EXPECT_THAT([&] { build("x"); }, ::testing::ThrowsMessage<MemoryError>(HasSubstr("4.9 KiB")));
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path("out")));
}

}  // namespace
}  // namespace gpualign::build
