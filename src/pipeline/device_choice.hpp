// Decides between the GPU and the CPU, and starts the back end.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "gpualign/backend.hpp"
#include "gpualign/error.hpp"
#include "gpualign/samples.hpp"

namespace gpualign {

class BackendChoice {
 public:
  // Under --device auto it says on stderr why, if it takes the CPU.
  BackendChoice(const AlignOptions& options, const std::vector<Sample>& samples,
                const IndexImage& index);

  [[nodiscard]] bool expects_gpu() const { return !ordinals_.empty(); }
  [[nodiscard]] std::uint32_t batch_reads() const;

  // Loads the index. Under --device auto a card that turns out full or unusable gives way to the
  // CPU.
  [[nodiscard]] std::unique_ptr<Backend> start() const;
  [[nodiscard]] std::unique_ptr<Backend> start_cpu(std::uint64_t expected_reads) const;

 private:
  [[nodiscard]] bool gives_way_to_cpu(const Error& error) const;
  void explain_cpu(const std::string& reason) const;

  const AlignOptions& options_;
  const IndexImage& index_;
  std::uint64_t input_bytes_ = 0;
  std::vector<int> ordinals_;
};

}  // namespace gpualign
