#pragma once

#include <cstdint>
#include <optional>

namespace gpualign::bowtie2 {

// Of a read, or summed over the mates of a pair.
struct Scores {
  std::int64_t best;
  std::optional<std::int64_t> second;
  std::int64_t perfect;
  std::int64_t minimum;
};

// Bowtie 2's MAPQ. `has_bonus` chooses the tables of local alignment.
[[nodiscard]] std::uint8_t mapping_quality(const Scores& scores, bool has_bonus);

}  // namespace gpualign::bowtie2
