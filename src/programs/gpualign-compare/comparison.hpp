// Compares two alignment files read by read. One pass counts; a second, if needed, fetches
// examples.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "programs/gpualign-compare/record_table.hpp"

namespace gpualign::compare {

struct Request {
  std::array<std::string, 2> paths;
  std::size_t examples = 5;
  unsigned threads = 1;
};

// A line from each file; empty where there is none to show.
using LinePair = std::array<std::string, 2>;

struct Example {
  std::string name;
  Outcome outcome = Outcome::kIdentical;
  std::array<std::size_t, 2> records{};
  LinePair lines;
};

// Reads by outcome. Reads that share a name count as one.
class Tally {
 public:
  [[nodiscard]] std::uint64_t operator[](Outcome outcome) const {
    return counts_[static_cast<std::size_t>(outcome)];
  }
  void add(Outcome outcome) { ++counts_[static_cast<std::size_t>(outcome)]; }
  void add(const Tally& other) {
    for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] += other.counts_[i];
  }
  [[nodiscard]] std::uint64_t disagreements() const {
    return (*this)[Outcome::kDifferent] + (*this)[Outcome::kReordered] +
           (*this)[Outcome::kOnlyInFirst] + (*this)[Outcome::kOnlyInSecond];
  }

 private:
  std::array<std::uint64_t, static_cast<std::size_t>(Outcome::kOnlyInSecond) + 1> counts_{};
};

struct Comparison {
  std::array<std::uint64_t, 2> records{};
  std::optional<LinePair> header_difference;
  Tally reads;
  std::vector<Example> examples;  // in the order of the first file, then of the second
  bool examples_incomplete = false;

  [[nodiscard]] bool agree() const { return !header_difference && reads.disagreements() == 0; }
};

// Throws InputError.
[[nodiscard]] Comparison compare_files(const Request& request);

}  // namespace gpualign::compare
