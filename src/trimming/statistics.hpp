// What trimming did. Each thread counts by itself, and the counts add up.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace gpualign::trimming {

// In the order in which they apply.
enum class Filter : std::uint8_t { kTooShort, kTooLong, kTooManyN, kCasava, kTrimmed, kUntrimmed };
inline constexpr std::size_t kFilterCount = 6;

// The matches of one adapter at one end of the reads.
struct Removals {
  void add(std::size_t length, std::size_t errors, std::uint64_t matches = 1) {
    if (length >= counts.size()) counts.resize(length + 1);
    if (errors >= counts[length].size()) counts[length].resize(errors + 1);
    counts[length][errors] += matches;
  }
  Removals& operator+=(const Removals& other);
  [[nodiscard]] std::uint64_t total() const;

  std::vector<std::vector<std::uint64_t>> counts;  // by the bases removed, then by errors
};

struct AdapterStatistics {
  Removals front;
  Removals back;
};

// Only output_bases leaves out the reads that a filter discards.
struct MateStatistics {
  std::uint64_t input_bases = 0;
  std::uint64_t output_bases = 0;
  std::uint64_t quality_trimmed_bases = 0;
  std::uint64_t poly_a_bases = 0;
  std::uint64_t with_adapter = 0;
  std::vector<AdapterStatistics> adapters;  // in the options' order
};

// A pair counts as one read.
struct TrimStatistics {
  TrimStatistics& operator+=(const TrimStatistics& other);
  [[nodiscard]] std::uint64_t kept() const;

  std::uint64_t reads = 0;
  std::array<std::uint64_t, kFilterCount> discarded{};
  std::array<MateStatistics, 2> mates;
};

}  // namespace gpualign::trimming
