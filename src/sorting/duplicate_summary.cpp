#include "sorting/duplicate_summary.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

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

std::string DuplicateSummary::json() const {
  const std::uint64_t read = excluded + paired + single;
  const std::uint64_t duplicates = paired_duplicates + single_duplicates;
  const std::pair<const char*, std::uint64_t> figures[] = {
      {"READ", read},
      {"WRITTEN", read - (removed ? duplicates : 0)},
      {"EXCLUDED", excluded},
      {"EXAMINED", paired + single},
      {"PAIRED", paired},
      {"SINGLE", single},
      {"DUPLICATE PAIR", paired_duplicates},
      {"DUPLICATE SINGLE", single_duplicates},
      {"DUPLICATE PAIR OPTICAL", 0},
      {"DUPLICATE SINGLE OPTICAL", 0},
      {"DUPLICATE NON PRIMARY", 0},
      {"DUPLICATE NON PRIMARY OPTICAL", 0},
      {"DUPLICATE PRIMARY TOTAL", duplicates},
      {"DUPLICATE TOTAL", duplicates},
      {"ESTIMATED_LIBRARY_SIZE", library_size(paired, paired_duplicates)}};
  // MultiQC knows the file by this command.
  std::string text = fmt::format("{{\n    \"COMMAND\": \"samtools markdup{} (by gpualign)\"",
                                 removed ? " -r" : "");
  for (const auto& [name, count] : figures) text += fmt::format(",\n    \"{}\": {}", name, count);
  return text + "\n}\n";
}

}  // namespace gpualign::sorting
