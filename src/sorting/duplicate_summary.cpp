#include "sorting/duplicate_summary.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"

namespace gpualign::sorting {
namespace {

// The Lander-Waterman estimate: the size x at which distinct / x = 1 - exp(-pairs / x).
std::uint64_t library_size(std::uint64_t paired_records, std::uint64_t duplicate_records) {
  const std::uint64_t pairs = paired_records / 2;
  const std::uint64_t distinct = (paired_records - duplicate_records) / 2;
  if (duplicate_records < 2 || distinct == 0) return 0;
  const auto excess = [&](double multiple) {
    const double size = multiple * distinct;
    return distinct / size - 1 + std::exp(-static_cast<double>(pairs) / size);
  };
  double low = 1;
  double high = 100;
  while (excess(high) > 0) high *= 10;
  constexpr int kHalvings = 40;
  for (int i = 0; i < kHalvings; ++i) {
    const double middle = (low + high) / 2;
    const double value = excess(middle);
    if (value == 0) break;
    (value > 0 ? low : high) = middle;
  }
  return static_cast<std::uint64_t>(distinct * (low + high) / 2);
}

}  // namespace

std::string DuplicateSummary::text(std::string_view command) const {
  const std::uint64_t read = excluded + paired + single;
  const std::uint64_t duplicates = paired_duplicates + single_duplicates;
  return fmt::format(
      "COMMAND: {}\nREAD: {}\nWRITTEN: {}\nEXCLUDED: {}\nEXAMINED: {}\nPAIRED: {}\nSINGLE: {}\n"
      "DUPLICATE PAIR: {}\nDUPLICATE SINGLE: {}\n"
      "DUPLICATE PAIR OPTICAL: 0\nDUPLICATE SINGLE OPTICAL: 0\n"
      "DUPLICATE NON PRIMARY: 0\nDUPLICATE NON PRIMARY OPTICAL: 0\n"
      "DUPLICATE PRIMARY TOTAL: {}\nDUPLICATE TOTAL: {}\nESTIMATED_LIBRARY_SIZE: {}\n",
      without_control_bytes(std::string(command)), read, read - (removed ? duplicates : 0),
      excluded, paired + single, paired, single, paired_duplicates, single_duplicates, duplicates,
      duplicates, library_size(paired, paired_duplicates));
}

}  // namespace gpualign::sorting
