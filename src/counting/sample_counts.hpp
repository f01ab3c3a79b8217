// One sample's column of a count table, and the file that keeps it for --resume.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpualign::counting {

// What became of a read, in the order of featureCounts' summary.
enum class Status : std::uint8_t {
  kAssigned,
  kUnmapped,
  kReadType,
  kSingleton,
  kMappingQuality,
  kChimera,
  kFragmentLength,
  kDuplicate,
  kMultiMapping,
  kSecondary,
  kNonSplit,
  kNoFeatures,
  kOverlappingLength,
  kAmbiguity,
};
inline constexpr std::size_t kStatuses = static_cast<std::size_t>(Status::kAmbiguity) + 1;

struct SampleCounts {
  // Fractions are fixed-point numbers, as in featureCounts, so their sum has no order.
  static constexpr std::uint64_t kOneRead = 65536;

  std::vector<std::uint64_t> rows;
  std::array<std::uint64_t, kStatuses> statuses{};  // in reads

  void note(Status status) { ++statuses[static_cast<std::size_t>(status)]; }
  void operator+=(const SampleCounts& other);
  bool operator==(const SampleCounts&) const = default;
};

// `fingerprint` stands for the table that the counts belong to.
[[nodiscard]] std::string counts_to_text(const SampleCounts& counts, std::uint64_t fingerprint);

// Nothing if the text is cut, damaged, of another version or for another table.
[[nodiscard]] std::optional<SampleCounts> counts_from_text(std::string_view text, std::size_t rows,
                                                           std::uint64_t fingerprint);

}  // namespace gpualign::counting
