#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gpualign::sorting {

// All count records, not pairs.
struct DuplicateSummary {
  std::uint64_t excluded = 0;
  std::uint64_t paired = 0;
  std::uint64_t single = 0;
  std::uint64_t paired_duplicates = 0;
  std::uint64_t single_duplicates = 0;
  bool removed = false;  // the duplicates were left out

  // As samtools markdup --json writes it. MultiQC passes over its plain text.
  [[nodiscard]] std::string json() const;
};

}  // namespace gpualign::sorting
