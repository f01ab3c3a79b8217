// Says why few reads aligned, where a sample of the others shows it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "aligners/bowtie1/backend.hpp"
#include "aligners/bowtie1/summary.hpp"

namespace gpualign::bowtie1 {

class Diagnosis {
 public:
  // The sample is the unaligned among the first so many reads or pairs, whatever the batches.
  static constexpr std::uint64_t kSampledReads = 2048;

  Diagnosis(const SearchOptions& search, const InputOptions& input)
      : search_(search), input_(input) {}

  // Thread-safe.
  void note_unaligned(const ReadBatch& batch, std::size_t read) {
    const std::uint64_t taken = batch.first_number() + read - input_.skip;
    if (taken < kSampledReads) keep(taken, batch, read);
  }

  // A sentence that names the commonest cause and what helps, if it accounts for enough reads.
  [[nodiscard]] std::optional<std::string> explain(const ReadCounts& counts,
                                                   std::span<const Reference> references,
                                                   Backend& backend) const;

 private:
  void keep(std::uint64_t taken, const ReadBatch& batch, std::size_t read);

  const SearchOptions& search_;
  const InputOptions& input_;
  std::mutex mutex_;
  std::map<std::uint64_t, std::array<std::string, 2>> sample_;  // the bases of each mate
};

}  // namespace gpualign::bowtie1
