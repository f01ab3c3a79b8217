// Decides between the GPU and the CPU.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "pipeline/samples/samples.hpp"

namespace gpualign {

class DeviceChoice {
 public:
  // Under --device auto it says on stderr why, if it takes the CPU. `effort` is the aligner's.
  // For Bowtie 2 it waits up to a second to see whether piped reads are few.
  DeviceChoice(const RunOptions& options, const std::vector<Sample>& samples,
               std::uint64_t index_bytes, std::uint64_t effort);

  [[nodiscard]] std::uint64_t expected_reads() const;
  [[nodiscard]] std::uint32_t batch_reads() const;
  [[nodiscard]] std::size_t read_ahead_batches(bool paired) const;
  // The host's memory, less the index if the CPU is to hold that.
  [[nodiscard]] std::uint64_t spare_host_bytes() const;

  // Opens the cards for `load`. Under --device auto, if they turn out full or unusable, it is
  // called again with none.
  void start(const std::function<void(const Cards&)>& load) const;

 private:
  [[nodiscard]] bool is_small(std::uint64_t text_bytes, std::uint64_t effort) const;
  [[nodiscard]] bool gives_way_to_cpu(const Error& error) const;
  void explain_cpu(const std::string& reason) const;

  const RunOptions& options_;
  std::uint64_t index_bytes_;
  std::uint64_t input_bytes_ = 0;
  std::vector<int> ordinals_;
};

}  // namespace gpualign
