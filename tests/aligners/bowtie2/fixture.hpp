// A repetitive index, and reads with gaps for it.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "aligners/bowtie2/backend.hpp"
#include "aligners/bowtie2/cpu_search.hpp"
#include "base/byte_buffer.hpp"
#include "base/command_line.hpp"
#include "gpualign/aligners/bowtie2/result.hpp"
#include "support/scratch_folder.hpp"
#include "support/small_index.hpp"

namespace gpualign::bowtie2 {

// Options as a command line gives them.
using Words = std::vector<const char*>;

inline const auto kOptionSets = ::testing::Values(
    Words{"-L", "10"}, Words{"--local", "-L", "12", "-k", "30"}, Words{"-a", "-X", "900"},
    Words{"--local", "-N", "1", "--cp-min", "60"},
    Words{"-L", "5", "--rdg", "2,1", "--rfg", "2,1", "--gbar", "1", "--np", "0", "--mp", "255,3"});

inline std::vector<u32> words_of(const Result& result) {
  const Alignment* end = result.first_alignment();
  for (u32 i = 0; i < result.printed[0] + result.printed[1]; ++i) end = Result::after(end);
  return {reinterpret_cast<const u32*>(&result), reinterpret_cast<const u32*>(end)};
}

class SearchFixture : public ::testing::TestWithParam<Words> {
 protected:
  static constexpr unsigned kReads = 120;

  SearchFixture() {
    std::mt19937 random(7);
    const auto sequenced = [&](const std::string& fragment) {
      std::string bases =
          testing::mutated(fragment.substr(0, 40 + random() % 90), random() % 4, random);
      return bases.erase(15, random() % 3);
    };
    const ReadPacker packer(options_);
    // A view may be read past its end.
    const std::string slack(ByteBuffer::kSlack, '?');
    const std::string qualities = std::string(200, '?') + slack;
    const std::string name = "read" + slack;
    const auto view = [&](std::string_view bases) {
      bases.remove_suffix(slack.size());
      return ReadView{{name.data(), 4}, bases, {qualities.data(), bases.size()}, ""};
    };
    for (unsigned i = 0; i < kReads; ++i) {
      const std::string& sequence = genome_[i % genome_.size()];
      const std::string fragment = sequence.substr(random() % (sequence.size() - 200), 200);
      const std::string first = sequenced(fragment);
      const std::string second = i % 2 == 0 ? sequenced(testing::reverse_complement(fragment)) : "";
      packer.append(view(first + slack), view(second + slack), reads_);
    }
    CpuSearch search(context_.get());
    for (unsigned i = 0; i < kReads; ++i) expected_.push_back(words_of(search.search(reads_[i])));
  }

  static SearchOptions parse(Words words) {
    CommandLine line({"test", "", ""}, "");
    const SearchArguments arguments(line);
    words.insert(words.begin(), "test");
    EXPECT_TRUE(line.parse(static_cast<int>(words.size()), words.data()));
    return arguments.options();
  }

  testing::ScratchFolder folder_;
  std::vector<std::string> genome_ = testing::repetitive_genome();
  IndexFiles files_ =
      open_index(testing::build_small_index(folder_.path("index"), genome_), {.text = true});
  IndexImage image_{files_};
  SearchOptions options_ = parse(GetParam());
  BackendSetup setup_{image_, options_.settings, 1, kReads};
  HostContext context_{setup_};
  PackedReads reads_;
  std::vector<std::vector<u32>> expected_;  // from the CPU, with ample memory
};

}  // namespace gpualign::bowtie2
