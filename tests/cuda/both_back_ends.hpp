// A small repetitive index, and whole runs over it on either back end.
#pragma once

#include <gmock/gmock.h>

#include <optional>
#include <sstream>

#include "aligners/bowtie1/command.hpp"
#include "support/gpu.hpp"
#include "support/host_search.hpp"
#include "support/scratch_folder.hpp"
#include "support/small_index.hpp"
#include "support/whole_run.hpp"

namespace gpualign::testing {

using SharedBackend = std::shared_ptr<Backend>;

class BothBackEnds : public ::testing::Test {
 protected:
  void SetUp() override {
    GPUALIGN_NEED_GPU();
    device_.memory_cap_bytes = std::uint64_t{2} << 30;
    use_index({.offset_rate = 5});
  }

  void use_index(IndexSettings settings) {
    index_.emplace(build_small_index(folder_.path("x"), genome_, settings));
  }

  // Under -a, the hits in a long run of one letter are located by a kernel of their own.
  void use_genome_with_a_deferred_range(IndexSettings settings = {.offset_rate = 5}) {
    genome_ = repetitive_genome();
    genome_.push_back(repeated("A", 400));
    use_index(settings);
  }

  // Reads are paired if the words hold -X.
  AlignOptions options_for(const std::string& words, unsigned reads = 300) {
    std::vector<std::string> arguments{"gpualign", "-x", "x", "-c", "ACGT", "-p", "3"};
    std::istringstream text(words);
    for (std::string word; text >> word;) arguments.push_back(word);
    std::vector<char*> argv;
    argv.reserve(arguments.size());
    for (std::string& argument : arguments) argv.push_back(argument.data());
    AlignOptions options = parse_align_command(static_cast<int>(argv.size()), argv.data()).options;
    options.input = reads_from(genome_, reads, words.find("-X") != std::string::npos);
    options.output.path = folder_.path("hits" + std::to_string(outputs_++));
    return options;
  }

  [[nodiscard]] BackendSetup setup_for(const AlignOptions& options) const {
    return {index_->image, options.threads, 1000};
  }

  [[nodiscard]] SharedBackend on_gpu(const AlignOptions& options, const GpuTuning& tuning = {},
                                     std::size_t cards = 1) const {
    const std::vector<int> ordinals(cards, select_gpus({}).front());
    return make_gpu_backend(setup_for(options), open_cards(device_, ordinals), tuning);
  }

  RunStats align(const SharedBackend& backend, const AlignOptions& options) const {
    return align_with(options, index_->image, backend, 64, 16);
  }

  [[nodiscard]] std::string output_of(const SharedBackend& backend,
                                      const AlignOptions& options) const {
    align(backend, options);
    return folder_.read(std::filesystem::path(options.output.path).filename());
  }

  // Leaves no output file.
  [[nodiscard]] std::string on_cpu(const AlignOptions& options) const {
    std::string output = output_of(make_cpu_backend(setup_for(options)), options);
    EXPECT_NE(output, "");
    std::filesystem::remove(options.output.path);
    return output;
  }

  ScratchFolder folder_;
  std::vector<std::string> genome_ = repetitive_genome();
  std::optional<LoadedIndex> index_;
  DeviceOptions device_;

 private:
  unsigned outputs_ = 0;
};

}  // namespace gpualign::testing
