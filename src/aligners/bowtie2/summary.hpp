// Bowtie 2's summary of a run.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "gpualign/aligners/bowtie2/settings.hpp"

namespace gpualign::bowtie2 {

struct Result;

struct Summary {
  // How many were found 0 times, once, and more often.
  using Tally = std::array<std::uint64_t, 3>;

  Tally unpaired{};
  Tally concordant{};
  std::uint64_t discordant = 0;
  Tally mates{};  // of the pairs that are neither

  void count(const Result& result);
  Summary& operator+=(const Summary& other);

  [[nodiscard]] std::string text(const PairPolicy& policy) const;
};

}  // namespace gpualign::bowtie2
